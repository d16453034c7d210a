# The Windows agent is a separate CMake project, because it is built with another compiler, mingw-w64.
cmake_minimum_required(VERSION 3.22)
project(wheelmill-agent-windows LANGUAGES CXX)

set(FMT_HEADERS "" CACHE PATH "A directory that contains fmt/ and no other system's headers")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(src ${CMAKE_CURRENT_SOURCE_DIR}/../..)

set(base codec encoding error fd files format glob text windows_text)
list(TRANSFORM base REPLACE .+ ${src}/base/\\0.cpp)
set(agent inner/execute inner/paths inner/server isolation/credentials isolation/network_settings no_compiles
    protocol/file_batch protocol/greeting protocol/stream)
list(TRANSFORM agent REPLACE .+ ${src}/agent/\\0.cpp)
file(GLOB own CONFIGURE_DEPENDS *.cpp)

# Two targets keep the macros of windows.h out of the portable files in a unity build.
add_library(portable OBJECT ${base} ${agent})
add_executable(wheelmill-agent ${own})
set_source_files_properties(${src}/base/format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(portable wheelmill-agent PROPERTIES UNITY_BUILD ON)
include(${src}/../cmake/Unity.cmake)
foreach(target portable wheelmill-agent)
  wheelmill_unity_units(${target} ${src}/base ${src}/agent)
endforeach()

target_include_directories(portable SYSTEM PUBLIC ${FMT_HEADERS})
target_include_directories(portable PUBLIC ${src})
target_compile_options(portable PUBLIC -Wall -Wextra -Wno-missing-field-initializers -Wno-restrict
                                       -Wno-maybe-uninitialized -ffunction-sections -fdata-sections)
# With C++23 and RTTI, g++ 12's static library causes a duplicate definition of type_info's operator==.
target_compile_options(portable PUBLIC -fno-rtti)
# g++ 12's own semaphore can lose a wake-up on Windows. A stopped step would then wait forever, in the destructor of
# its std::stop_callback.
target_compile_definitions(portable PUBLIC _GLIBCXX_USE_POSIX_SEMAPHORE=1)
target_link_libraries(wheelmill-agent PRIVATE portable ws2_32)
target_link_options(wheelmill-agent PRIVATE -static -municode -s LINKER:--gc-sections LINKER:--no-insert-timestamp)
