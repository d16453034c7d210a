# Always declared, so that they are linted; linked only where there is a libFuzzer.
add_library(fuzz-targets OBJECT EXCLUDE_FROM_ALL parsers.cpp)
target_link_libraries(fuzz-targets PUBLIC wheelmill::run)

if(WHEELMILL_FUZZ)
  add_executable(fuzz-parsers)
  target_link_libraries(fuzz-parsers PRIVATE fuzz-targets)
  target_link_options(fuzz-parsers PRIVATE -fsanitize=fuzzer)
endif()
