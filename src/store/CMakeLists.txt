# An archive, which no run has to wait for the loading of.
find_library(WHEELMILL_sqlite3_ARCHIVE libsqlite3.a REQUIRED)

wheelmill_library(store USES base compile expr PRIVATE ${WHEELMILL_sqlite3_ARCHIVE} ${CMAKE_DL_LIBS})
