# These are static libraries, because the launcher is part of the statically linked agent.
find_library(WHEELMILL_ZSTD_ARCHIVE libzstd.a REQUIRED)
find_library(WHEELMILL_LZ4_ARCHIVE liblz4.a REQUIRED)

wheelmill_library(compile USES base hash PRIVATE ${WHEELMILL_ZSTD_ARCHIVE} ${WHEELMILL_LZ4_ARCHIVE})

if(NOT WHEELMILL_ENGINE_ONLY)
  add_library(wheelmill-hook MODULE hook/hook.c)
  set_target_properties(wheelmill-hook PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${WHEELMILL_AGENT_DIRECTORY})
  # Lazy binding would take a lock after vfork.
  target_link_options(wheelmill-hook PRIVATE LINKER:-z,now LINKER:-Bsymbolic-functions)
  # The hook is linked without libc, so that its symbols have no versions and any glibc can supply them.
  # Pinning dlsym to an old version is not enough: that ties it to libc, but before glibc 2.34 it is in libdl.
  target_link_options(wheelmill-hook PRIVATE -nostdlib LINKER:--no-as-needed)
  target_link_libraries(wheelmill-hook PRIVATE -l:libdl.so.2)
endif()
