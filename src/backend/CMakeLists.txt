wheelmill_library(backend USES base hash agent)
