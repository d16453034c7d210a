# The macOS agent is a separate CMake project, because its only dependency is fmt's headers.
cmake_minimum_required(VERSION 3.22)
project(wheelmill-agent-macos LANGUAGES CXX)

find_path(FMT_HEADERS fmt/core.h REQUIRED)
set(CMAKE_CXX_STANDARD 23)
set(src ${CMAKE_CURRENT_SOURCE_DIR}/../..)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${src}/base/*.cpp ${src}/agent/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(base/linux\\.cpp|agent/compiles\\.cpp|(agent|base)/windows/[^/]+)$")
add_executable(wheelmill-agent ${sources})
set_source_files_properties(${src}/base/format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(wheelmill-agent PROPERTIES UNITY_BUILD ON)
include(${src}/../cmake/Unity.cmake)
wheelmill_unity_units(wheelmill-agent ${src}/base ${src}/agent)

# Copy only fmt, because the headers next to it may belong to another system.
file(COPY ${FMT_HEADERS}/fmt DESTINATION include)
target_include_directories(wheelmill-agent SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_include_directories(wheelmill-agent PRIVATE ${src})
# macOS deprecates vfork and implements it as fork.
target_compile_options(wheelmill-agent PRIVATE -fexperimental-library -Wno-deprecated-declarations)
