wheelmill_library(check USES base charset json expr workflow plan wheel)
target_compile_definitions(wheelmill-check-lib PRIVATE WHEELMILL_VERSION="${PROJECT_VERSION}")
