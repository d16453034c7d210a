#include "workflow/schema/pattern_syntax.hpp"

#include "base/suggestions.hpp"
#include "base/unicode.hpp"

namespace wheelmill::workflow {
namespace {

// `set` is the text between the brackets.
bool has_backward_range(std::string_view set) {
  while (!set.empty()) {
    const auto first = take_character(set);
    if (set.size() < 2 || !set.starts_with('-')) continue;
    set.remove_prefix(1);
    if (take_character(set) < first) return true;
  }
  return false;
}

}  // namespace

bool holds_patterns(const Filter& filter) {
  const auto& key = filter.key.text;
  return key.starts_with("branches") || key.starts_with("tags") || key.starts_with("paths");
}

Result<> check_pattern(std::string_view pattern) {
  const auto malformed = [&](std::string_view reason) {
    return fail("the pattern {} {}", quote(pattern), reason);
  };
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\') {
      ++i;
    } else if (pattern.substr(i).starts_with("++")) {
      return malformed("has two plus signs in a row")
          .help(R"("+" repeats the character before it; write "\+" for a literal plus sign)");
    } else if (pattern[i] == '[') {
      const size_t end = pattern.find(']', i);
      if (end == std::string_view::npos || end == i + 1) {
        return malformed(end == i + 1 ? "has an empty character set" : "has no closing bracket")
            .help(R"(write a set as in "[0-9]", or "\[" for a literal bracket)");
      }
      if (has_backward_range(pattern.substr(i + 1, end - i - 1))) {
        return malformed("has a reversed character range").help(R"(put the lower end first, as in "[0-9]")");
      }
      i = end;
    }
  }
  return {};
}

}  // namespace wheelmill::workflow
