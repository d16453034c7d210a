wheelmill_library(scaffold USES base json http wheel forge)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS workflow.yml.in)
file(READ workflow.yml.in pattern)
file(CONFIGURE OUTPUT workflow.yml.inc CONTENT "R\"yaml(@pattern@)yaml\"\n" @ONLY)
target_include_directories(wheelmill-scaffold-lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
