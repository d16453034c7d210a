// filter-pattern: reports a pattern that has valid syntax but cannot match what the user intended.
#include <algorithm>

#include "check/subject.hpp"
#include "workflow/schema/pattern_syntax.hpp"

namespace wheelmill::check {
namespace {

constexpr std::string_view not_a_regex =
    "a filter is not a regular expression: it supports only *, **, ?, +, [ ] and a leading !";

// Finds characters that git does not allow in branch and tag names, and regular expression syntax.
std::optional<Failure> problem_in_ref_pattern(std::string_view pattern) {
  if (const size_t at = pattern.find_first_of(" ~^:"); at != std::string_view::npos) {
    return fail("a branch or tag name cannot contain {}", quote(pattern.substr(at, 1)))
        .help("{}", not_a_regex);
  }
  if (pattern.starts_with('/') || pattern.ends_with('/')) {
    return fail("a branch or tag name cannot start or end with a slash")
        .help("write NAME/** to match everything under NAME");
  }
  if (pattern.contains("\\d")) return fail(R"("\d" does not match a digit in a filter)").help("write [0-9]");
  return std::nullopt;
}

std::optional<Failure> problem_in_pattern(std::string_view pattern, bool is_path) {
  if (pattern.starts_with('!')) pattern.remove_prefix(1);
  if (pattern.starts_with('?') || pattern.starts_with('+') ||
      contains_any(replace_all(pattern, "\\*", "_"), "*? *+")) {
    return fail("the pattern {} has nothing to repeat", quote(pattern))
        .help(R"("?" and "+" apply to the character before them; "*" matches any characters)");
  }
  if (!is_path) return problem_in_ref_pattern(pattern);
  if (pattern.starts_with("./") || pattern.starts_with("../") || pattern == "." || pattern == "..") {
    return fail("a path pattern cannot start with {}", quote(pattern.substr(0, pattern.find('/'))))
        .help("write the path relative to the root of the repository, as in \"src/**\"");
  }
  if (trim(pattern) != pattern)
    return fail("the pattern starts or ends with a space").help("remove the space");
  return std::nullopt;
}

}  // namespace

void check_filter_pattern(Subject& subject) {
  for (const auto& trigger : subject.workflow.triggers) {
    for (const auto& filter : trigger.filters) {
      if (!holds_patterns(filter)) continue;
      for (const auto& pattern : filter.values) {
        auto problem = problem_in_pattern(pattern.text, filter.key.text.starts_with("paths"));
        if (problem) subject.warning(pattern.span, std::move(*problem));
      }
      const auto is_negative = [](const workflow::Word& pattern) { return pattern.text.starts_with('!'); };
      if (filter.key.text.ends_with("-ignore") || !std::ranges::all_of(filter.values, is_negative)) continue;
      subject.warning(filter.key.span, fail("every pattern here starts with \"!\", so nothing matches")
                                           .help(R"(put "**" first, or use "{}-ignore")", filter.key.text));
    }
  }
}

}  // namespace wheelmill::check
