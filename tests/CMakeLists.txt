# Every test_*.c and test_*.sh in these folders is a test, labelled with its folder's name.
#   unit, cli            quick; run under the sanitisers too
#   calibration, server, guest, browser, install   run once, unsanitised
#   full                 only with `make test-full`
set(test_kinds unit cli)
if(NOT KTOLL_SANITIZE)
  list(APPEND test_kinds calibration server guest browser install full)
endif()

pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC ktoll_core PkgConfig::cmocka)
target_compile_definitions(test_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                BUILD_DIR="${PROJECT_BINARY_DIR}")

# A test that opens a target looks for the agent beside itself.
file(CREATE_LINK ../ktoll-agent ${CMAKE_CURRENT_BINARY_DIR}/ktoll-agent SYMBOLIC)

# Small programs that tests measure or talk to.
file(GLOB helper_sources CONFIGURE_DEPENDS helpers/*.c)
foreach(source ${helper_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ktoll_core)
endforeach()
# Its system calls are counted exactly, and ASan's own vary with the address layout.
target_compile_options(two_phases PRIVATE -fno-sanitize=all)
target_link_options(two_phases PRIVATE -fno-sanitize=all)

# Without KTOLL_FUZZ they are only compiled, so that they keep up with the code.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  if(KTOLL_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE test_support)
endforeach()

# The long kinds start first, so that no CPU idles beside a last long test.
set(long_kinds "server|guest|install|full")

foreach(kind ${test_kinds})
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/test_*.c ${kind}/test_*.sh)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    if(source MATCHES "\\.c$")
      add_executable(${kind}_${name} ${source})
      target_link_libraries(${kind}_${name} PRIVATE test_support)
      add_test(NAME ${kind}/${name} COMMAND ${kind}_${name})
    else()
      add_test(NAME ${kind}/${name} COMMAND bash ${source})
    endif()
    set_tests_properties(${kind}/${name} PROPERTIES
      LABELS ${kind} SKIP_RETURN_CODE 77 TIMEOUT 900
      ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR}")
    if(kind MATCHES ${long_kinds})
      set_tests_properties(${kind}/${name} PROPERTIES COST 1000)
    endif()
  endforeach()
endforeach()

if(TEST full/test_source)
  # They build kernels, or whole systems.
  set_tests_properties(full/test_source full/test_matrix_systems full/test_matrix_servers
                       full/test_matrix_qemu full/test_kernel_matrix PROPERTIES TIMEOUT 7200)
endif()
foreach(name recovery studies uefi) # dozens of emulated boots each
  if(TEST full/test_ssh_${name})
    set_tests_properties(full/test_ssh_${name} PROPERTIES TIMEOUT 3600)
  endif()
endforeach()
