// Which paths of a compile are replaced by fixed names, so that other cells can use its result.
//
// The program can see a replaced path, in __FILE__ and in debug information. So the object gets as few
// replacements as sharing between Pythons needs. The cache key gets more, and key.hpp takes care that an
// object which contains one of those paths is found only at that path.
//
//                                            Object and device code        Key
//   A project that pip, build or uv unpacked ./                            the same
//   Any other project                        ./ in device code only        ./
//   Installed packages                       site-packages/torch/include/  the same
//   A virtual environment; a Python's prefix venv/include/; python/...     the same
//   Other directories named after a Python   /usr/include/python3/         the same
//   Other include directories and compilers  unchanged                     include/; toolchain/
//   build/temp.linux-x86_64-cpython-312      build/temp, if no input is named after it
#pragma once

#include <string>

#include "base/text.hpp"
#include "compile/plan/path_map.hpp"

namespace wheelmill::compile {

// Where a compile takes place.
struct Places {
  std::string directory;          // The working directory.
  std::string logical_directory;  // $PWD, which compilers prefer, if it is another name for that.
  std::string source;
  std::string output;
  std::string toolchain;
  Strings include_directories;
};

// By default nothing is replaced.
struct PathNames {
  PathMap key;
  PathMap object;
  PathMap device;
  std::string project;  // The root, as it is on disk.
  // What tells this copy of the project from any other whose objects could be linked with its own. Empty for
  // a throw-away directory.
  std::string location;

  // The output's name in the key. setuptools repeats the whole of an absolute source path under its build
  // directory.
  std::string output_in_key(const std::string& output) const;
};

PathNames choose_path_names(const Places& places);

}  // namespace wheelmill::compile
