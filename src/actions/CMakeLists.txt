# setup_python.cpp includes the script as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS copy_python.py)
file(READ copy_python.py script)
file(CONFIGURE OUTPUT copy_python.py.inc CONTENT "R\"python(@script@)python\"" @ONLY)

wheelmill_library(actions USES base agent workflow store forge)
target_include_directories(wheelmill-actions-lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
