# Archives, because libarchive.so brings libxml2 and ICU, whose loading every run would wait for.
set(archives)
foreach(name http_parser archive nettle bz2 lzma zstd z)
  find_library(WHEELMILL_${name}_ARCHIVE lib${name}.a REQUIRED)
  list(APPEND archives ${WHEELMILL_${name}_ARCHIVE})
endforeach()

wheelmill_library(forge USES base agent expr store PRIVATE ${archives})
