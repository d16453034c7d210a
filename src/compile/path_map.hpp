// The names that stand for a cell's own folders, in the key, in __FILE__ and in debug information.
//
//   the project                                ./
//   build/temp.linux-x86_64-cpython-312        build/temp
//   a working folder outside the project       build
//   each absolute include folder               include/
//   a compiler's prefix other than /usr        toolchain/
//
// Include folders share one name because cells differ in how many they list. Headers that thereby share a
// name are still told apart by their bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace wheelmill::compile {

// Where a compile takes place.
struct Places {
  std::string folder;          // The working folder.
  std::string logical_folder;  // $PWD, which compilers prefer, if it is another name for that.
  std::string source;
  std::string output;
  std::string toolchain;
  Strings include_folders;
};

struct Project {
  std::string root;
  bool is_marked = false;  // By setup.py, pyproject.toml or .git. Otherwise the root is a guess.
};

Project find_project(const Places& places);

// The default one changes nothing.
class PathMap {
 public:
  PathMap() = default;
  PathMap(const Places& places, const std::string& project);

  // As the compiler does it: the longest prefix of the text is replaced.
  std::string map(std::string_view path) const;
  // setuptools repeats the whole of an absolute source path under its build folder.
  std::string map_output(const std::string& output) const;
  // The options that make gcc and clang do the same.
  Strings options() const;
  // Whether a build's own mapping of this prefix could apply to the same path as one of ours.
  bool overlaps(std::string_view prefix) const;

 private:
  struct Rule {
    std::string from;
    std::string to;
  };
  void add(const std::string& from, const std::string& to);

  std::vector<Rule> rules_;  // Shortest first: gcc takes the last option that matches.
  std::string project_;
};

}  // namespace wheelmill::compile
