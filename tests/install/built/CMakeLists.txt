# Stands for the top CMakeLists.txt when a test packs the wheel: it installs a finished build, and compiles nothing.
cmake_minimum_required(VERSION 3.22)
project(built NONE)
install(SCRIPT ${BUILD}/cmake_install.cmake)
