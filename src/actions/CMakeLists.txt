find_library(WHEELMILL_pugixml_LIBRARY NAMES libpugixml.a pugixml NAMES_PER_DIR REQUIRED)
find_library(WHEELMILL_PCRE2_ARCHIVE libpcre2-8.a REQUIRED)

wheelmill_library(actions USES base hash json http agent workflow store forge
                  PRIVATE ${WHEELMILL_PCRE2_ARCHIVE} ${WHEELMILL_pugixml_LIBRARY} ${WHEELMILL_TOML_LIBRARY})
target_compile_definitions(wheelmill-actions-lib PRIVATE PCRE2_CODE_UNIT_WIDTH=8)
wheelmill_embed(setup/copy_python.py setup/copy_windows_python.py setup/link_cuda.sh)
