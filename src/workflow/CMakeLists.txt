find_library(WHEELMILL_YAML_ARCHIVE libyaml.a REQUIRED)

wheelmill_library(workflow USES base charset expr PRIVATE ${WHEELMILL_YAML_ARCHIVE})
wheelmill_embed(action_releases.txt)
