pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)

wheelmill_library(workflow USES expr PRIVATE PkgConfig::yaml)
