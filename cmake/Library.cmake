# wheelmill_library(NAME [USES our libraries...] [PRIVATE outside libraries...])
#
# Makes the library wheelmill::NAME from the .cpp files under src/NAME, main.cpp and those of other systems
# aside, and the test program NAME-tests from tests/NAME/*_test.cpp.

if(WHEELMILL_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  find_package(nlohmann_json REQUIRED)
  add_custom_target(unit-tests)

  add_library(test-support STATIC tests/support/support.cpp)
  target_include_directories(test-support PUBLIC tests)
  target_compile_definitions(test-support PUBLIC WHEELMILL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test-support PUBLIC wheelmill::base GTest::gmock GTest::gtest_main rapidcheck
                                            nlohmann_json::nlohmann_json)
  target_precompile_headers(test-support PRIVATE tests/support/support.hpp)
endif()

function(wheelmill_library name)
  cmake_parse_arguments(arg "" "" "USES;PRIVATE" ${ARGN})
  list(TRANSFORM arg_USES PREPEND wheelmill::)

  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "(^|/)(main\\.cpp$|windows/|macos/|no_compiles)")
  add_library(wheelmill-${name}-lib STATIC ${sources})
  add_library(wheelmill::${name} ALIAS wheelmill-${name}-lib)
  target_include_directories(wheelmill-${name}-lib PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(wheelmill-${name}-lib PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  set(headers ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/base)
  wheelmill_unity_units(wheelmill-${name}-lib ${headers})

  file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*_test.cpp)
  if(WHEELMILL_TESTS AND tests)
    add_executable(${name}-tests ${tests})
    wheelmill_unity_units(${name}-tests ${headers})
    target_link_libraries(${name}-tests PRIVATE wheelmill::${name} test-support)
    target_precompile_headers(${name}-tests REUSE_FROM test-support)
    add_dependencies(unit-tests ${name}-tests)
    add_test(NAME ${name} COMMAND ${name}-tests)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=200")
  endif()
endfunction()
