# The agents for other systems. Each is a build of its own, with the toolchain cmake/SYSTEM.cmake, whose
# target is agent-SYSTEM and whose programs go to libexec/wheelmill/SYSTEM.
include(ExternalProject)

set(WHEELMILL_CROSS_AGENTS AUTO CACHE STRING
    "Build the agents for other systems: AUTO for those whose tools are found, ON to require all, OFF for none")

# wheelmill_cross_agent(SYSTEM SOURCE directory PROGRAMS files... NEEDS results of find_*... [OPTIONS -D...])
function(wheelmill_cross_agent system)
  cmake_parse_arguments(arg "" "SOURCE" "PROGRAMS;NEEDS;OPTIONS" ${ARGN})
  foreach(need ${arg_NEEDS})
    if(NOT ${need})
      set(level FATAL_ERROR)
      if(WHEELMILL_CROSS_AGENTS STREQUAL "AUTO")
        set(level STATUS)
      endif()
      get_property(what CACHE ${need} PROPERTY HELPSTRING)
      message(${level} "The agent for ${system} cannot be built without ${what} (${need})")
      return()
    endif()
  endforeach()

  # The cross compiler is to see fmt, but none of the headers of this machine that lie beside it.
  set(fmt_alone ${PROJECT_BINARY_DIR}/cross/include)
  file(MAKE_DIRECTORY ${fmt_alone})
  file(CREATE_LINK ${FMT_HEADERS}/fmt ${fmt_alone}/fmt SYMBOLIC)

  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  foreach(setting BUILD_TYPE CXX_FLAGS_${type} CXX_COMPILER_LAUNCHER COMPILE_WARNING_AS_ERROR UNITY_BUILD MAKE_PROGRAM)
    if(DEFINED CMAKE_${setting})
      list(APPEND arg_OPTIONS "-DCMAKE_${setting}=${CMAKE_${setting}}")
    endif()
  endforeach()

  set(output ${WHEELMILL_AGENT_DIRECTORY}/${system})
  ExternalProject_Add(
    agent-${system}
    SOURCE_DIR ${arg_SOURCE}
    PREFIX cross/${system}
    BINARY_DIR cross/${system}/build
    # The environment's flags are for this machine.
    CONFIGURE_COMMAND
      ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_PREFIX_PATH
      ${CMAKE_COMMAND} -S <SOURCE_DIR> -B <BINARY_DIR> -G ${CMAKE_GENERATOR} --log-level WARNING
      --no-warn-unused-cli --toolchain ${PROJECT_SOURCE_DIR}/cmake/${system}.cmake -DFMT_HEADERS=${fmt_alone}
      -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${output} -DWHEELMILL_AGENT_DIRECTORY=${output}
      -DCMAKE_EXE_LINKER_FLAGS_RELEASE=-s ${arg_OPTIONS}
    BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR>
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
  list(TRANSFORM arg_PROGRAMS PREPEND ${output}/)
  install(PROGRAMS ${arg_PROGRAMS} DESTINATION ${WHEELMILL_LIBEXEC}/${system})
endfunction()

if(NOT WHEELMILL_CROSS_AGENTS)
  return()
endif()

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  find_program(WHEELMILL_AARCH64_COMPILER aarch64-linux-gnu-g++ DOC "aarch64-linux-gnu-g++")
  find_path(WHEELMILL_AARCH64_ROOT usr/lib/aarch64-linux-gnu/libzstd.a PATHS ${PROJECT_SOURCE_DIR}/build/aarch64 /
            NO_DEFAULT_PATH DOC "a tree that holds Debian's arm64 libraries")
  wheelmill_cross_agent(
    linux-aarch64
    SOURCE ${PROJECT_SOURCE_DIR}
    PROGRAMS wheelmill-agent libwheelmill-hook.so
    NEEDS WHEELMILL_AARCH64_COMPILER WHEELMILL_AARCH64_ROOT
    OPTIONS -DWHEELMILL_AGENT_ONLY=ON -DCMAKE_FIND_ROOT_PATH=${WHEELMILL_AARCH64_ROOT})
endif()

find_program(WHEELMILL_MINGW_COMPILER x86_64-w64-mingw32-g++-posix DOC "x86_64-w64-mingw32-g++-posix")
find_file(WHEELMILL_MINGW_ZLIB libz.a PATHS /usr/x86_64-w64-mingw32/lib NO_DEFAULT_PATH DOC "zlib for mingw-w64")
wheelmill_cross_agent(
  windows-x86_64
  SOURCE ${PROJECT_SOURCE_DIR}/src/agent/windows
  PROGRAMS wheelmill-agent.exe wheelmill-cache.exe
  NEEDS WHEELMILL_MINGW_COMPILER WHEELMILL_MINGW_ZLIB)
