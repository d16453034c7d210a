pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

wheelmill_library(run USES base compile expr workflow plan wheel store forge backend actions PRIVATE PkgConfig::PCRE2)
target_compile_definitions(wheelmill-run-lib PRIVATE PCRE2_CODE_UNIT_WIDTH=8)
