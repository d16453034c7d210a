wheelmill_library(wheel USES base compile expr)
