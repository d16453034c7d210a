wheelmill_library(store USES base compile expr)
