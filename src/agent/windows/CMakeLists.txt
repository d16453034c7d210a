# The programs for Windows are a separate CMake project, because they are built with another compiler, mingw-w64.
cmake_minimum_required(VERSION 3.22)
project(wheelmill-agent-windows LANGUAGES CXX)

set(FMT_HEADERS "" CACHE PATH "A directory that contains fmt/ and no other system's headers")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
get_filename_component(src ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
include(${src}/../cmake/Unity.cmake)

include_directories(SYSTEM ${FMT_HEADERS})
include_directories(${src})
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-restrict -Wno-maybe-uninitialized
                    -ffunction-sections -fdata-sections)
# With C++23 and RTTI, g++ 12's static library causes a duplicate definition of type_info's operator==.
add_compile_options(-fno-rtti)
# g++ 12's own semaphore can lose a wake-up on Windows. A stopped step would then wait forever, in the destructor of
# its std::stop_callback.
add_compile_definitions(_GLIBCXX_USE_POSIX_SEMAPHORE=1)
# This declares gmtime_r.
add_compile_definitions(_POSIX_THREAD_SAFE_FUNCTIONS=200112L)
add_link_options(-static -municode -s LINKER:--gc-sections LINKER:--no-insert-timestamp)

# windows_objects(TARGET PATTERN...) compiles the .cpp files of src that match the patterns. The files that include
# windows.h have targets of their own, so that its macros stay out of the portable files in a unity build.
function(windows_objects target)
  list(TRANSFORM ARGN REPLACE .+ ${src}/\\0.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  wheelmill_unity_units(${target} ${src}/base ${src}/compile ${src}/agent ${src}/remote)
endfunction()

set_source_files_properties(${src}/base/format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
windows_objects(base base/codec base/encoding base/error base/fd base/file_lock base/files base/format base/glob
                base/text base/windows_text hash/sha256)
windows_objects(compile compile/activity compile/hasher compile/record compile/replace_paths compile/settings
                compile/admission/claims compile/admission/cpu_slot compile/admission/ledger
                compile/admission/out_of_memory compile/args/words compile/executor/local_executor
                compile/executor/peaks compile/intercept/* compile/launcher/context compile/plan/phases
                compile/remote/bundle compile/remote/helper_calls compile/remote/remote_claim
                compile/storage/cache_files compile/storage/eviction compile/storage/lease
                compile/storage/local_storage compile/storage/scoped_storage compile/workers/message_stream)
windows_objects(system base/windows/* hash/windows/* compile/windows/*)
set(common base compile system z bcrypt psapi)

windows_objects(agent agent/inner/execute agent/inner/paths agent/inner/server agent/isolation/credentials
                agent/isolation/network_settings agent/protocol/file_batch agent/protocol/greeting agent/protocol/stream)
windows_objects(agent-system agent/windows/*)
add_executable(wheelmill-agent)
target_link_libraries(wheelmill-agent PRIVATE agent agent-system ${common} ws2_32)

# Only this program has the stores, so the launcher needs no TLS and sees no credentials.
windows_objects(remote base/suggestions base/unicode compile/summary http/rate_limit http/url json/* remote/stores/*
                remote/claim_watch remote/costly_sources remote/guarded_store remote/helper remote/own_claims
                remote/peers remote/policy remote/remote_cache remote/uploads remote/usage)
windows_objects(remote-system http/windows/* remote/windows/*)
add_executable(wheelmill-cache)
target_link_libraries(wheelmill-cache PRIVATE remote remote-system ${common} winhttp)
