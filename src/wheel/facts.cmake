# Builds the tables in facts/ into the wheel library, as the string literals that facts.cpp includes.
include_guard(GLOBAL)

foreach(table torch cuda)
  set(source ${CMAKE_CURRENT_LIST_DIR}/facts/${table}.csv)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/facts/${table}.inc CONTENT "R\"csv(@text@)csv\"\n" @ONLY)
endforeach()
target_include_directories(wheelmill-wheel-lib PRIVATE ${PROJECT_BINARY_DIR}/generated)
