// Implements GitHub's problem matchers: regular expressions that turn a tool's messages into annotations. The
// patterns are written for JavaScript, so they run on PCRE2, whose syntax is close to it.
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
  // `add` and `remove_those_in` take the text of a matcher file. A new matcher replaces an earlier one with
  // the same owner.
  Result<> add(std::string_view json);
  Result<> remove_those_in(std::string_view json);
  void remove(std::string_view owner);

  bool empty() const { return matchers_.empty(); }
  // Call this for every line of the log in order, because a matcher may span several lines.
  std::optional<store::Annotation> match(std::string_view line);

 private:
  struct Pattern;
  struct Matcher {
    std::string owner;
    StringMap defaults;
    std::vector<std::shared_ptr<const Pattern>> patterns;
    // For each pattern, the values that it and the earlier patterns have captured.
    std::vector<std::optional<StringMap>> so_far;

    std::optional<StringMap> match(std::string_view line);
  };

  static Result<std::vector<Matcher>> read(std::string_view json);

  std::vector<Matcher> matchers_;  // The most recently added matcher is first.
};

}  // namespace wheelmill::run
