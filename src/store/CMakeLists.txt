# An archive, which no run has to wait for the loading of, where there is one.
find_library(WHEELMILL_sqlite3_LIBRARY NAMES libsqlite3.a sqlite3 NAMES_PER_DIR REQUIRED)

wheelmill_library(store USES base hash json compile PRIVATE ${WHEELMILL_sqlite3_LIBRARY} ${CMAKE_DL_LIBS})
