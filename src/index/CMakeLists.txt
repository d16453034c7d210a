wheelmill_library(index USES base compile expr wheel store forge)
wheelmill_embed(picker.html)
