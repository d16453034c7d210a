# Prefer the static library, because loading a shared one slows the start of every run.
find_library(WHEELMILL_sqlite3_LIBRARY NAMES libsqlite3.a sqlite3 NAMES_PER_DIR REQUIRED)

wheelmill_library(store USES base hash json compile PRIVATE ${WHEELMILL_sqlite3_LIBRARY} ${CMAKE_DL_LIBS})
