# The toolchain of the release wheel for Arm. `./dev wheel --arm` fetches both of its parts: conda-forge's cross
# compiler with glibc 2.28, and Debian 12's libraries.
include(${CMAKE_CURRENT_LIST_DIR}/linux-aarch64.cmake)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH checkout)

set(WHEELMILL_COMPILER_ENVIRONMENT ${checkout}/build/release-aarch64/compiler)
set(CMAKE_C_COMPILER ${WHEELMILL_COMPILER_ENVIRONMENT}/bin/aarch64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${WHEELMILL_COMPILER_ENVIRONMENT}/bin/aarch64-conda-linux-gnu-g++)

set(CMAKE_FIND_ROOT_PATH ${checkout}/build/release-aarch64/libraries)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)

# The same hardening as conda-forge's flags give to the release for x86-64.
set(CMAKE_C_FLAGS_INIT -fstack-protector-strong)
string(APPEND CMAKE_CXX_FLAGS_INIT " -fstack-protector-strong")
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-z,relro,-z,now,--as-needed)

# The built program prints its own man page and completions.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64-static -L ${WHEELMILL_COMPILER_ENVIRONMENT}/aarch64-conda-linux-gnu/sysroot)
