wheelmill_library(expr USES base json)
