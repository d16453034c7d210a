// filter-pattern: a pattern that is well formed, but cannot match what it is meant to.
#include <algorithm>

#include "check/subject.hpp"
#include "workflow/schema/pattern_syntax.hpp"

namespace wheelmill::check {
namespace {

constexpr std::string_view not_a_regex =
    "a filter is no regular expression: it has *, **, ?, +, [ ] and a leading !";

// What no branch or tag can have, going by git's rules for names.
std::optional<Failure> flaw_in_ref_pattern(std::string_view pattern) {
  if (const size_t at = pattern.find_first_of(" ~^:"); at != std::string_view::npos) {
    return fail("no branch or tag has {} in its name", quote(pattern.substr(at, 1))).help("{}", not_a_regex);
  }
  if (pattern.starts_with('/') || pattern.ends_with('/')) {
    return fail("no branch or tag starts or ends with a slash").help("write NAME/** for all under NAME");
  }
  if (pattern.contains("\\d")) return fail(R"("\d" does not stand for a digit)").help("write [0-9]");
  return std::nullopt;
}

std::optional<Failure> flaw_in_pattern(std::string_view pattern, bool is_path) {
  if (pattern.starts_with('!')) pattern.remove_prefix(1);
  if (pattern.starts_with('?') || pattern.starts_with('+') ||
      contains_any(replace_all(pattern, "\\*", "_"), "*? *+")) {
    return fail("the pattern {} has nothing to repeat", quote(pattern))
        .help(R"("?" and "+" apply to the character before them; "*" stands for any)");
  }
  if (!is_path) return flaw_in_ref_pattern(pattern);
  if (pattern.starts_with("./") || pattern.starts_with("../") || pattern == "." || pattern == "..") {
    return fail("no path starts with {}", quote(pattern.substr(0, pattern.find('/'))))
        .help("write it from the root of the repository, as in \"src/**\"");
  }
  if (trim(pattern) != pattern) return fail("the pattern starts or ends with a space").help("remove it");
  return std::nullopt;
}

}  // namespace

void check_filter_pattern(Subject& subject) {
  for (const auto& trigger : subject.workflow.triggers) {
    for (const auto& filter : trigger.filters) {
      if (!holds_patterns(filter)) continue;
      for (const auto& pattern : filter.values) {
        auto flaw = flaw_in_pattern(pattern.text, filter.key.text.starts_with("paths"));
        if (flaw) subject.warning(pattern.span, std::move(*flaw));
      }
      const auto is_negative = [](const workflow::Word& pattern) { return pattern.text.starts_with('!'); };
      if (filter.key.text.ends_with("-ignore") || !std::ranges::all_of(filter.values, is_negative)) continue;
      subject.warning(filter.key.span, fail("every pattern here starts with \"!\", so nothing matches")
                                           .help(R"(put "**" first, or use "{}-ignore")", filter.key.text));
    }
  }
}

}  // namespace wheelmill::check
