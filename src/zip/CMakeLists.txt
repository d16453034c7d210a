pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
find_library(WHEELMILL_z_ARCHIVE libz.a REQUIRED)

wheelmill_library(zip USES base PRIVATE PkgConfig::isal ${WHEELMILL_z_ARCHIVE})
