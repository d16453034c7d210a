wheelmill_library(plan USES workflow)
