find_package(pugixml REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

wheelmill_library(actions USES base agent workflow store forge PRIVATE PkgConfig::PCRE2 pugixml::pugixml)
target_compile_definitions(wheelmill-actions-lib PRIVATE PCRE2_CODE_UNIT_WIDTH=8)
wheelmill_embed(copy_python.py link_cuda.sh)
