// Rewrites a cell's paths so that another cell can turn them into its own.
//
// A PathMap gives several spellings of a directory one name, so it cannot be undone. Here each of its
// prefixes gets a label of its own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/plan/path_map.hpp"

namespace wheelmill::compile {

class PortablePaths {
 public:
  // `output` is the object's path, which gets a label too.
  PortablePaths(const PathMap& paths, const std::string& output);

  // These replace a prefix of one path.
  std::string to_portable(std::string_view path) const;
  std::string to_own(std::string_view path) const;
  // These replace every occurrence in a text, such as a compiler option or a make rule.
  std::string text_to_portable(std::string text) const;
  std::string text_to_own(std::string text) const;

  // Two cells can exchange portable paths only if this is the same for both.
  Strings description() const;

 private:
  struct Label {
    std::string prefix;
    std::string name;  // Between two NUL bytes, which no path contains.
  };

  std::vector<Label> labels_;  // With the longest prefix first.
  Label output_;
};

}  // namespace wheelmill::compile
