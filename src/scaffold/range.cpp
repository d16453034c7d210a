#include "scaffold/range.hpp"

#include <algorithm>

#include "base/suggestions.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::scaffold {
namespace {

constexpr std::string_view range_operators = "<>=!~";

bool series_meets(wheel::MinorVersion series, std::string_view specifier) {
  const size_t start = specifier.find_first_not_of(range_operators);
  const auto sign = specifier.substr(0, start);
  const auto bound = wheel::parse_version(specifier.substr(start));
  const bool names_a_patch = bound && bound->release.size() > 2 && bound->release[0] == series.first &&
                             bound->release[1] == series.second;
  if (names_a_patch) return sign != "<" || bound->release[2] > 0;
  return wheel::satisfies({.release = {series.first, series.second}}, specifier).value_or(false);
}

}  // namespace

bool Range::has(wheel::MinorVersion version) const {
  const auto is_it = [&](const wheel::Series& series) {
    return wheel::same_series(series, {version.first, version.second});
  };
  return (listed.empty() || std::ranges::any_of(listed, is_it)) &&
         std::ranges::all_of(specifiers, [&](const auto& one) { return series_meets(version, one); });
}

Strings range_items(std::string_view text) {
  Strings items;
  for (const auto part : split(text, ',')) {
    bool after_sign = false;
    for (const auto word : split_words(part)) {
      (after_sign ? items.back() : items.emplace_back()) += word;
      after_sign = word.find_first_not_of(range_operators) == std::string_view::npos;
    }
  }
  return items;
}

Result<Range> parse_range(std::string_view text) {
  Range range;
  for (const auto& item : range_items(text)) {
    const bool bare = !range_operators.contains(item.front());
    if (!wheel::satisfies({.release = {0}}, bare ? "==" + item : item) ||
        (bare && !wheel::parse_series(item))) {
      return fail("{} is neither a version nor a specifier", quote(item))
          .help("expected versions such as 2.8,2.9, or quoted specifiers such as '>=2.7,<2.10'");
    }
    if (bare) {
      range.listed.push_back(wheel::parse_series(item).value_or(wheel::Series()));
    } else {
      range.specifiers.push_back(item);
    }
  }
  return range;
}

}  // namespace wheelmill::scaffold
