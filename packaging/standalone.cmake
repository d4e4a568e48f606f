# The tarball's ktoll: linked statically, so that it asks nothing of the system that it runs on.
set(archives)
set(lacking)
foreach(library ${deps_LIBRARIES} lzma zstd lz4 bz2 z)
  find_library(KTOLL_STATIC_${library} NAMES lib${library}.a lib${library}_static.a)
  if(NOT KTOLL_STATIC_${library})
    list(APPEND lacking lib${library}.a)
  elseif(NOT library MATCHES "^(m|dl|pthread)$")
    list(APPEND archives ${KTOLL_STATIC_${library}})
  endif()
endforeach()
find_program(KTOLL_DPKG_QUERY dpkg-query)
if(NOT KTOLL_DPKG_QUERY)
  list(APPEND lacking "dpkg-query, which finds the licences")
endif()

if(lacking)
  list(JOIN lacking ", " lacking)
  add_custom_target(standalone VERBATIM COMMAND ${CMAKE_COMMAND} -E echo
    "The tarball will need this system's shared libraries, for lack of ${lacking}.")
  return()
endif()

add_executable(ktoll-static EXCLUDE_FROM_ALL ../src/cli/main.c converters.c)
add_dependencies(ktoll-static ktoll_core)
# By file, since the targets would bring the shared libraries along.
set(own_archives $<TARGET_FILE:ktoll_core> $<TARGET_FILE:ktoll_base>)
target_link_libraries(ktoll-static PRIVATE ${own_archives} ${archives} m dl Threads::Threads)
target_link_options(ktoll-static PRIVATE -static -s LINKER:--gc-sections,-Map=${here}/static.map)
# A table in libarchive names every format. ktoll writes none of these, which need further libraries.
foreach(format xar zip mtree)
  set(writer archive_write_set_format_${format})
  target_link_options(ktoll-static PRIVATE LINKER:--wrap=${writer},--defsym=__wrap_${writer}=abort)
endforeach()

add_custom_target(standalone VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle ${here}/static.map ${here}/bundle ${CMAKE_C_COMPILER})
add_dependencies(standalone ktoll-static)

set(only_there COMPONENT standalone EXCLUDE_FROM_ALL)
install(PROGRAMS $<TARGET_FILE:ktoll-static> DESTINATION bin RENAME ktoll ${only_there})
install(DIRECTORY ${here}/bundle/glibc DESTINATION ${libexec} ${only_there})
install(DIRECTORY ${here}/bundle/licences DESTINATION ${doc} ${only_there})

set(CPACK_PROJECT_CONFIG_FILE ${here}/contents.cmake)
file(WRITE ${CPACK_PROJECT_CONFIG_FILE} "if(CPACK_GENERATOR STREQUAL TGZ)
  set(CPACK_INSTALL_CMAKE_PROJECTS [[${PROJECT_BINARY_DIR};ktoll;Unspecified;/]]
                                   [[${PROJECT_BINARY_DIR};ktoll;standalone;/]])
endif()
")
