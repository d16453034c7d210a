wheelmill_library(index USES base compile expr wheel store forge)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS picker.html)
file(READ picker.html picker)
file(CONFIGURE OUTPUT picker.html.inc CONTENT "R\"html(@picker@)html\"\n" @ONLY)
target_include_directories(wheelmill-index-lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
