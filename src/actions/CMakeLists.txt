# setup_python.cpp includes the script as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS copy_python.py)
file(READ copy_python.py script)
file(CONFIGURE OUTPUT copy_python.py.inc CONTENT "R\"python(@script@)python\"" @ONLY)

# And cuda_toolkit.cpp this one.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS link_cuda.sh)
file(READ link_cuda.sh script)
file(CONFIGURE OUTPUT link_cuda.sh.inc CONTENT "R\"shell(@script@)shell\"" @ONLY)

find_package(pugixml REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

wheelmill_library(actions USES base agent workflow store forge PRIVATE PkgConfig::PCRE2 pugixml::pugixml)
target_compile_definitions(wheelmill-actions-lib PRIVATE PCRE2_CODE_UNIT_WIDTH=8)
target_include_directories(wheelmill-actions-lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
