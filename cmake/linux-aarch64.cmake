# The toolchain for Arm Linux. CMAKE_FIND_ROOT_PATH names the tree that holds Arm's libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
# Notes on a change in how g++ 10 passed arguments.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
