find_package(CLI11 REQUIRED)

wheelmill_library(cli USES base json http compile remote agent wheel check store forge index scaffold backend run report app)
target_compile_definitions(wheelmill-cli-lib PRIVATE WHEELMILL_VERSION="${PROJECT_VERSION}")

if(NOT WHEELMILL_SANITIZE)
  add_executable(wheelmill main.cpp)
  target_link_libraries(wheelmill PRIVATE wheelmill::cli CLI11::CLI11)
  set_target_properties(wheelmill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
if(NOT WHEELMILL_ENGINE_ONLY)
  add_dependencies(wheelmill wheelmill-agent wheelmill-hook)
endif()
