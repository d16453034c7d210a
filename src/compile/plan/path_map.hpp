// A list of path prefixes and their replacements, applied as the compiler applies -ffile-prefix-map.
// path_names.hpp decides what goes into the lists.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace wheelmill::compile {

// An empty map changes nothing.
class PathMap {
 public:
  struct Rule {
    std::string from;
    std::string to;

    bool operator==(const Rule&) const = default;
  };

  // Ignores a prefix that is already in the map, or that no compiler option can express.
  void add(const std::string& from, const std::string& to);

  // Replaces the longest prefix that matches.
  std::string map(std::string_view path) const;
  // The options that make gcc and clang do the same.
  Strings options() const;
  // Whether a build's own mapping of this prefix could apply to the same path as one of ours.
  bool overlaps(std::string_view prefix) const;
  // Whether any of the prefixes occurs anywhere in these bytes.
  bool occurs_in(std::string_view bytes) const;

  const std::vector<Rule>& rules() const { return rules_; }

  bool operator==(const PathMap&) const = default;

 private:
  std::vector<Rule> rules_;  // Sorted with the shortest first, because gcc uses the last option that matches.
};

}  // namespace wheelmill::compile
