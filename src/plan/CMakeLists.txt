wheelmill_library(plan USES base json expr workflow)
