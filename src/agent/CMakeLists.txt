find_library(SECCOMP_LIBRARY libseccomp.a REQUIRED)

wheelmill_library(agent USES base compile PRIVATE ${SECCOMP_LIBRARY})

if(NOT WHEELMILL_SANITIZE)
  # Static, so that it runs in any container and on any node.
  add_executable(wheelmill-agent main.cpp)
  target_link_libraries(wheelmill-agent PRIVATE wheelmill::agent)
  target_link_options(wheelmill-agent PRIVATE -static)
  set_target_properties(wheelmill-agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WHEELMILL_AGENT_FOLDER})
endif()
