wheelmill_library(remote USES base hash json http compile)
