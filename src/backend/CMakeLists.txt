wheelmill_library(backend USES base agent)
