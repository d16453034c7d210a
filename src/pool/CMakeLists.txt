wheelmill_library(pool USES base compile agent store backend)
