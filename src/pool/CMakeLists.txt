wheelmill_library(pool USES base compile store backend)
