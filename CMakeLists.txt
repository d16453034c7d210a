cmake_minimum_required(VERSION 3.22)
project(wheelmill VERSION 0.2.0 LANGUAGES C CXX)

option(WHEELMILL_TESTS "Build the unit tests" OFF)
option(WHEELMILL_AGENT_ONLY "Build only the agent and the preloaded library" OFF)
option(WHEELMILL_ENGINE_ONLY "Build no agent and no preloaded library" OFF)
option(WHEELMILL_BUNDLE "Install the outside libraries and their licences too, for a release" OFF)
option(WHEELMILL_SANITIZE "Build the libraries and unit tests with ASan and UBSan, and no programs" OFF)
option(WHEELMILL_FUZZ "Build the fuzzers too, which takes clang" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ sees faults in std::string and std::expected that are not there.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(WHEELMILL_SANITIZE)
  set(WHEELMILL_ENGINE_ONLY ON)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(WHEELMILL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# The engine finds the agent and the preloaded library at ../libexec/wheelmill, built or installed.
set(WHEELMILL_LIBEXEC libexec/wheelmill)
set(WHEELMILL_AGENT_DIRECTORY ${PROJECT_BINARY_DIR}/${WHEELMILL_LIBEXEC} CACHE PATH "Where they are built")

find_package(Threads REQUIRED)
include(cmake/Embed.cmake)
include(cmake/Unity.cmake)
include(cmake/Library.cmake)

if(WHEELMILL_AGENT_ONLY)
  foreach(library base hash compile agent)
    add_subdirectory(src/${library})
  endforeach()
  return()
endif()

# toml++ also works from its headers alone. That compiles more slowly, but saves a release one shared library.
if(NOT WHEELMILL_BUNDLE)
  find_package(tomlplusplus REQUIRED)
  set(WHEELMILL_TOML_LIBRARY tomlplusplus::tomlplusplus)
endif()

# From the lowest to the highest. Each may use only those before it, which tools/check_layers.py checks.
set(WHEELMILL_LIBRARIES base charset hash json zip http compile remote agent expr workflow plan wheel check store forge index
    scaffold backend pool actions run report app cli)
foreach(library ${WHEELMILL_LIBRARIES})
  add_subdirectory(src/${library})
endforeach()
if(NOT WHEELMILL_ENGINE_ONLY)
  include(cmake/CrossAgents.cmake)
  include(cmake/Install.cmake)
endif()
if(WHEELMILL_TESTS OR WHEELMILL_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
