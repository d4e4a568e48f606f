cmake_minimum_required(VERSION 3.18)
project(ktoll VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Measure what a kernel mitigation costs on your workload")

option(KTOLL_WERROR "Treat warnings as errors" OFF)
option(KTOLL_SANITIZE "Build with ASan and UBSan, and link the agent dynamically" OFF)
option(KTOLL_AGENT_ONLY "Build only the agent, which needs nothing but libc" OFF)
option(KTOLL_TESTS "Build the tests" OFF)
option(KTOLL_FUZZ "Build the libFuzzer targets too; scripts/fuzz sets this" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON) # packaging/ has the target `installable`

add_compile_definitions(_GNU_SOURCE KTOLL_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
                    -Wno-missing-field-initializers -Wno-overlength-strings)
include_directories(src)
if(KTOLL_WERROR)
  add_compile_options(-Werror)
endif()
if(KTOLL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(KTOLL_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)

file(GLOB base_sources CONFIGURE_DEPENDS src/base/*.c src/protocol/*.c)
add_library(ktoll_base STATIC ${base_sources})

file(GLOB_RECURSE agent_sources CONFIGURE_DEPENDS src/agent/*.c)
add_executable(ktoll-agent ${agent_sources})
target_link_libraries(ktoll-agent PRIVATE ktoll_base Threads::Threads)
if(NOT KTOLL_SANITIZE)
  target_link_options(ktoll-agent PRIVATE -static)
endif()
if(KTOLL_AGENT_ONLY)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(deps REQUIRED IMPORTED_TARGET sqlite3>=3.31 jansson yaml-0.1 gsl libarchive expat
                  libseccomp)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/((base|protocol|agent|plugin)/.*|cli/main)\\.c$")

# The configurations that --source starts from are part of the program.
foreach(name guest base)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS share/${name}.config)
  file(READ share/${name}.config bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT ${name}_config.c CONTENT "const char ${name}_config_text[] = {${bytes}0};\n")
  list(APPEND core_sources ${PROJECT_BINARY_DIR}/${name}_config.c)
endforeach()

# So are the recipes.
file(GLOB recipes CONFIGURE_DEPENDS share/workloads/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipes})
foreach(path IN LISTS recipes)
  get_filename_component(name ${path} NAME)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND recipe_rows "\"${name}\", (const char[]){${bytes}0},\n")
endforeach()
file(CONFIGURE OUTPUT recipes.c CONTENT "const char *const shipped_recipes[] = {\n${recipe_rows}0};\n")
list(APPEND core_sources ${PROJECT_BINARY_DIR}/recipes.c)

add_library(ktoll_core STATIC ${core_sources})
target_link_libraries(ktoll_core PUBLIC ktoll_base PkgConfig::deps Threads::Threads m)

add_executable(ktoll src/cli/main.c)
target_link_libraries(ktoll PRIVATE ktoll_core)

# QEMU loads it, and has no sanitiser's runtime.
add_library(ktoll-plugin MODULE src/plugin/plugin.c)
set_target_properties(ktoll-plugin PROPERTIES PREFIX "")
target_compile_options(ktoll-plugin PRIVATE -fno-sanitize=all)
target_link_options(ktoll-plugin PRIVATE -fno-sanitize=all)
add_dependencies(ktoll ktoll-plugin)

if(NOT KTOLL_SANITIZE)
  add_subdirectory(packaging)
endif()

if(KTOLL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
