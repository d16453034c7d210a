find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(WHEELMILL_PCRE2_ARCHIVE libpcre2-8.a REQUIRED)

wheelmill_library(actions USES base hash json http agent workflow store forge
                  PRIVATE ${WHEELMILL_PCRE2_ARCHIVE} pugixml::pugixml tomlplusplus::tomlplusplus)
target_compile_definitions(wheelmill-actions-lib PRIVATE PCRE2_CODE_UNIT_WIDTH=8)
wheelmill_embed(setup/copy_python.py setup/link_cuda.sh)
