wheelmill_library(forge USES base hash json zip http agent wheel store)
wheelmill_embed(server/twine_options.py)
