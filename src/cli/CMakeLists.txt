find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)

wheelmill_library(cli USES base charset hash json http compile agent workflow plan wheel check store forge index scaffold backend actions run report PRIVATE tomlplusplus::tomlplusplus)
target_compile_definitions(wheelmill-cli-lib PRIVATE WHEELMILL_LIBEXEC="${WHEELMILL_LIBEXEC}")

if(NOT WHEELMILL_SANITIZE)
  add_executable(wheelmill main.cpp)
  target_link_libraries(wheelmill PRIVATE wheelmill::cli CLI11::CLI11)
  target_compile_definitions(wheelmill PRIVATE WHEELMILL_VERSION="${PROJECT_VERSION}")
  set_target_properties(wheelmill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(wheelmill wheelmill-agent wheelmill-hook)
endif()
