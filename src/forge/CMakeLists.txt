# Archives, because libarchive.so brings libxml2 and ICU, whose loading every run would wait for.
set(archives)
foreach(name http_parser archive nettle bz2 lzma zstd z)
  find_library(WHEELMILL_${name}_ARCHIVE lib${name}.a REQUIRED)
  list(APPEND archives ${WHEELMILL_${name}_ARCHIVE})
endforeach()

# steering.cpp includes the script as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS twine_options.py)
file(READ twine_options.py script)
file(CONFIGURE OUTPUT twine_options.py.inc CONTENT "R\"python(@script@)python\"" @ONLY)

# Only its headers: client/transfer.cpp loads the library when it is needed.
find_package(CURL REQUIRED)

wheelmill_library(forge USES base agent expr wheel store PRIVATE ${archives} ${CMAKE_DL_LIBS})
target_include_directories(wheelmill-forge-lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${CURL_INCLUDE_DIRS})
