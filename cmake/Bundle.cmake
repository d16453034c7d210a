# Frees the installed programs from the conda environment that they were built in: the libraries that were found
# only in shared form are installed with them, and so is the licence of all that they contain.
set(environment $ENV{CONDA_PREFIX})
if(NOT EXISTS ${environment}/conda-meta)
  message(FATAL_ERROR "WHEELMILL_BUNDLE needs the environment of environment.yml to be active")
endif()

# conda's compiler always adds the environment to the RPATH, and CMake would change only its own part.
find_program(WHEELMILL_PATCHELF patchelf REQUIRED)
install(CODE "
  set(tree \$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX})
  execute_process(COMMAND ${WHEELMILL_PATCHELF} --force-rpath --set-rpath $ORIGIN/../${WHEELMILL_LIBEXEC}/lib
                          \${tree}/bin/wheelmill COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${WHEELMILL_PATCHELF} --remove-rpath \${tree}/${WHEELMILL_LIBEXEC}/libwheelmill-hook.so
                  COMMAND_ERROR_IS_FATAL ANY)")

# What is linked in stays hidden from the system's libraries, which may be other versions of the same.
target_link_options(wheelmill PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)

# Any other library is the system's. If manylinux does not promise it, auditwheel refuses the wheel.
set(shared ${WHEELMILL_isal_LIBRARY} ${WHEELMILL_pugixml_LIBRARY} ${WHEELMILL_sqlite3_LIBRARY})
list(FILTER shared INCLUDE REGEX "\\.so$")
foreach(library ${shared})
  file(GLOB soname ${library}.?)
  file(REAL_PATH ${soname} library)
  cmake_path(GET soname FILENAME soname)
  install(PROGRAMS ${library} DESTINATION ${WHEELMILL_LIBEXEC}/lib RENAME ${soname})
endforeach()

set(licenses share/doc/wheelmill/licenses)

# install_conda_licenses(ENVIRONMENT PACKAGE...)
function(install_conda_licenses environment)
  foreach(package ${ARGN})
    file(GLOB record ${environment}/conda-meta/${package}-[0-9]*.json)
    file(READ ${record} record)
    string(JSON directory GET "${record}" extracted_package_dir)
    install(DIRECTORY ${directory}/info/licenses/ DESTINATION ${licenses}/${package})
  endforeach()
endfunction()

# SQLite and gcc's runtime ask for none.
if(CMAKE_CROSSCOMPILING)
  # The libraries are Debian's; see release-aarch64.cmake.
  install_conda_licenses(${WHEELMILL_COMPILER_ENVIRONMENT} sysroot_linux-aarch64)
  file(GLOB packages RELATIVE ${CMAKE_FIND_ROOT_PATH}/usr/share/doc ${CMAKE_FIND_ROOT_PATH}/usr/share/doc/*)
  foreach(package ${packages})
    install(FILES ${CMAKE_FIND_ROOT_PATH}/usr/share/doc/${package}/copyright DESTINATION ${licenses}/${package})
  endforeach()
else()
  install_conda_licenses(${environment} cli11 cmark-gfm fmt isa-l libboost-headers libzlib lz4-c openssl pcre2 pugixml
                         sysroot_linux-64 tomlplusplus yaml zstd)
endif()

# The other systems' agents hold the runtimes of Debian's cross compilers.
set(linux-aarch64_runtime libc6-arm64-cross)
set(windows-x86_64_runtime mingw-w64-common)
foreach(system linux-aarch64 windows-x86_64)
  if(TARGET agent-${system})
    install(FILES /usr/share/doc/${${system}_runtime}/copyright DESTINATION ${licenses}/${${system}_runtime})
  endif()
endforeach()
