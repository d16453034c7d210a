wheelmill_library(agent USES base compile)

if(NOT WHEELMILL_ENGINE_ONLY)
  # The agent is linked statically, so that it runs in any container and on any node.
  add_executable(wheelmill-agent main.cpp)
  target_link_libraries(wheelmill-agent PRIVATE wheelmill::agent)
  target_link_options(wheelmill-agent PRIVATE -static)
  # Before glibc 2.34, libstdc++ has only weak references to pthreads, which link nothing from a static
  # library.
  target_link_options(wheelmill-agent PRIVATE LINKER:--whole-archive,-lpthread,--no-whole-archive)
  set_target_properties(wheelmill-agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WHEELMILL_AGENT_DIRECTORY})
endif()
