# What `make install` and `make package` put where. ktoll looks for its agents in
# ../libexec/ktoll, so these folders are fixed, and the whole tree can be moved.
set(libexec libexec/ktoll)
set(share share/ktoll)
set(doc share/doc/ktoll)
set(here ${CMAKE_CURRENT_BINARY_DIR})

foreach(generator man completions)
  add_executable(write-${generator} EXCLUDE_FROM_ALL ${generator}.c)
  target_link_libraries(write-${generator} PRIVATE ktoll_core)
endforeach()
add_custom_command(OUTPUT ktoll.1.gz DEPENDS write-man
                   COMMAND write-man > ktoll.1 COMMAND gzip -9nf ktoll.1)
add_custom_command(OUTPUT ktoll.bash DEPENDS write-completions complete.bash
                   COMMAND write-completions > ktoll.tmp
                   COMMAND cat ktoll.tmp ${CMAKE_CURRENT_SOURCE_DIR}/complete.bash > ktoll.bash)
add_custom_target(installable DEPENDS ktoll.1.gz ktoll.bash)
add_dependencies(installable ktoll ktoll-agent)

# The agent for arm64 hosts, where there is a cross compiler.
find_program(KTOLL_AARCH64_CC aarch64-linux-gnu-gcc)
if(KTOLL_AARCH64_CC AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  execute_process(COMMAND ${KTOLL_AARCH64_CC} -print-file-name=libc.a OUTPUT_VARIABLE cross_libc)
endif()
if(cross_libc MATCHES "^/")
  include(ExternalProject)
  ExternalProject_Add(agent-aarch64
    SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${here}/aarch64
    CMAKE_ARGS --log-level=WARNING -DKTOLL_AGENT_ONLY=ON -DKTOLL_WERROR=${KTOLL_WERROR}
               -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE} -DCMAKE_SYSTEM_NAME=Linux
               -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=${KTOLL_AARCH64_CC}
               -DCMAKE_C_FLAGS= -DCMAKE_EXE_LINKER_FLAGS=-s
    INSTALL_COMMAND ${CMAKE_COMMAND} -E copy_if_different ktoll-agent
                    ${PROJECT_BINARY_DIR}/ktoll-agent-aarch64
    BUILD_ALWAYS ON EXCLUDE_FROM_ALL ON)
  add_dependencies(installable agent-aarch64)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/ktoll-agent-aarch64 DESTINATION ${libexec})
endif()

install(TARGETS ktoll DESTINATION bin COMPONENT program)
install(TARGETS ktoll-agent ktoll-plugin DESTINATION ${libexec})
install(FILES ${here}/ktoll.1.gz DESTINATION share/man/man1)
install(FILES ${here}/ktoll.bash DESTINATION share/bash-completion/completions RENAME ktoll)
install(FILES copyright ../LICENSE ../README.md DESTINATION ${doc})
install(DIRECTORY ../docs DESTINATION ${doc})
install(DIRECTORY ../examples ../ansible ../share/ DESTINATION ${share})

include(standalone.cmake)

set(CPACK_GENERATOR TGZ)
find_program(KTOLL_SHLIBDEPS dpkg-shlibdeps)
if(KTOLL_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME ktoll-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The ktoll project")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "ktoll runs a command, a database or a kernel build with and without a
mitigation, in random order, proves that each state held, and reports the
cost with a confidence interval.")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "sysbench, mariadb-server-core, postgresql, qemu-system-x86, openssh-client, ansible-core")
set(CPACK_MONOLITHIC_INSTALL ON)
include(CPack)
