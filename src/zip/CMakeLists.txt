find_library(WHEELMILL_isal_LIBRARY isal REQUIRED)
find_library(WHEELMILL_z_ARCHIVE libz.a REQUIRED)

wheelmill_library(zip USES base PRIVATE ${WHEELMILL_isal_LIBRARY} ${WHEELMILL_z_ARCHIVE})
