// Chooses which paths of a compile are replaced by fixed names, so that other cells can use its result.
//
// The compiled program can see a replaced path, in __FILE__ and in debug information. So the object gets only
// the replacements that are needed to share it between Pythons. The cache key gets more. key.hpp ensures that
// an object which contains one of those extra paths is reused only at that path.
//
//                                            Object and device code        Key
//   A project that pip, build or uv unpacked ./                            the same
//   Any other project                        ./ in device code only        ./
//   Installed packages                       site-packages/torch/include/  the same
//   A virtual environment; a Python's prefix venv/include/; python/...     the same
//   Other directories named after a Python   /usr/include/python3/         the same
//   Other include directories and compilers  unchanged                     include/; toolchain/
//   A build directory of one cell            build/temp; build/python3     build
#pragma once

#include <string>

#include "base/text.hpp"
#include "compile/plan/path_map.hpp"

namespace wheelmill::compile {

// The directories and files of a compile, as the build spelled them.
struct Places {
  std::string directory;          // The working directory.
  std::string logical_directory;  // $PWD, if it is another name for `directory`. Compilers prefer it.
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
  // Only for debug information. It makes relative paths absolute when `object` renames the working directory.
  PathMap debug;
  std::string project;     // The real path of the project's root.
  std::string build_name;  // The name of the build directory, if it differs between cells.
  // Distinguishes this copy of the project from other copies whose objects could be linked with its objects.
  // Empty for a throw-away directory.
  std::string location;

  // Returns the output's name in the key. This needs its own rule, because setuptools repeats a source's
  // whole absolute path under its build directory.
  std::string output_in_key(const std::string& output) const;
  // The compiler options for `debug`. They must come before those for `object`.
  Strings debug_options() const;
};

PathNames choose_path_names(const Places& places, bool has_debug_information = false);

}  // namespace wheelmill::compile
