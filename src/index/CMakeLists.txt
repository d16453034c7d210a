wheelmill_library(index USES base hash json http wheel store)
wheelmill_embed(picker.html)
