# The programs are always declared, so that they are linted. They are linked only where there is a libFuzzer.
function(wheelmill_fuzzer name)
  add_library(fuzz-${name}-objects OBJECT EXCLUDE_FROM_ALL ${name}.cpp entry.cpp)
  target_include_directories(fuzz-${name}-objects PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz-${name}-objects PUBLIC ${ARGN})
  if(WHEELMILL_FUZZ)
    add_executable(fuzz-${name})
    target_link_libraries(fuzz-${name} PRIVATE fuzz-${name}-objects)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

wheelmill_fuzzer(parsers wheelmill::run)
wheelmill_fuzzer(formats wheelmill::wheel wheelmill::http)
