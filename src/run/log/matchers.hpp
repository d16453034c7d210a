// Problem matchers: patterns that turn a tool's messages into annotations.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::run {

class Matchers {
 public:
  // Both take the text of a matcher file. A matcher replaces an earlier one of the same owner.
  Result<> add(std::string_view json);
  Result<> remove_those_in(std::string_view json);
  void remove(std::string_view owner);

  bool empty() const { return matchers_.empty(); }
  // Takes every line of a log in turn, since a matcher may span several.
  std::optional<store::Annotation> match(std::string_view line);

 private:
  struct Pattern;
  struct Matcher {
    std::string owner;
    StringMap defaults;
    std::vector<std::shared_ptr<const Pattern>> patterns;
    std::vector<std::optional<StringMap>> so_far;  // What the lines up to each pattern have given.

    std::optional<StringMap> match(std::string_view line);
  };

  static Result<std::vector<Matcher>> read(std::string_view json);

  std::vector<Matcher> matchers_;  // The latest first.
};

}  // namespace wheelmill::run
