wheelmill_library(json USES base)
