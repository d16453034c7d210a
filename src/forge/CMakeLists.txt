# Archives, because libarchive.so brings libxml2 and ICU, whose loading every run would wait for.
set(archives)
foreach(name http_parser archive nettle bz2 lzma zstd z)
  find_library(WHEELMILL_${name}_ARCHIVE lib${name}.a REQUIRED)
  list(APPEND archives ${WHEELMILL_${name}_ARCHIVE})
endforeach()

# Only its headers: client/transfer.cpp loads the library when it is needed.
find_package(CURL REQUIRED)

wheelmill_library(forge USES base agent expr wheel store PRIVATE ${archives} ${CMAKE_DL_LIBS})
target_include_directories(wheelmill-forge-lib PRIVATE ${CURL_INCLUDE_DIRS})
wheelmill_embed(twine_options.py)
