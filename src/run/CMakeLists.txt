find_library(WHEELMILL_PCRE2_ARCHIVE libpcre2-8.a REQUIRED)

wheelmill_library(run USES base charset hash json compile remote agent workflow plan wheel store forge backend pool actions PRIVATE ${WHEELMILL_PCRE2_ARCHIVE})
target_compile_definitions(wheelmill-run-lib PRIVATE PCRE2_CODE_UNIT_WIDTH=8)
