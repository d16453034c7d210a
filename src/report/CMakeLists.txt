wheelmill_library(report USES base expr plan check store)
