#include "actions/setup/version_ranges.hpp"

#include <algorithm>

namespace wheelmill::actions {
namespace {

// A version whose last numbers may be missing or wildcards, such as "3.12" or "3.x".
struct Partial {
  Version numbers{};
  size_t given = 0;
  std::string suffix;

  // Returns the lowest later version that differs in its first `count` numbers.
  Version after(size_t count) const {
    if (count == 0) return Interval{}.high;
    Version next{};
    std::copy_n(numbers.begin(), count, next.begin());
    ++next.at(count - 1);
    return next;
  }
};

std::optional<Partial> parse_partial(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  Partial partial;
  const size_t suffix = text.find_first_not_of("0123456789.xX*");
  if (suffix != std::string_view::npos) partial.suffix = text.substr(suffix);
  const auto known = [&](const char* start) { return partial.suffix.starts_with(start); };
  if (!partial.suffix.empty() && std::ranges::none_of(std::array{"a", "b", "rc", "-", "+"}, known)) return {};

  const auto parts = split(text.substr(0, suffix), '.');
  if (parts.size() > 3) return {};
  for (const auto part : parts) {
    if (part == "x" || part == "X" || part == "*") break;
    const auto number = parse_integer(part);
    if (!number || *number > 100'000) return {};
    partial.numbers.at(partial.given++) = *number;
  }
  return partial;
}

std::optional<Interval> interval_of(std::string_view sign, const Partial& version) {
  const Version next = version.after(version.given);
  if (sign.empty() || sign == "=" || sign == "==") return Interval{version.numbers, next};
  if (sign == ">=") return Interval{version.numbers};
  if (sign == ">") return Interval{next};
  if (sign == "<=") return Interval{{}, next};
  if (sign == "<") return Interval{{}, version.numbers};
  if (sign == "~") return Interval{version.numbers, version.after(std::min<size_t>(version.given, 2))};
  if (sign == "~=") return Interval{version.numbers, version.after(std::max<size_t>(version.given, 2) - 1)};
  if (sign == "^") return Interval{version.numbers, version.after(1)};
  return {};
}

// Parses a list of comparisons that must all hold.
std::optional<Interval> parse_interval(std::string_view text, bool& prereleases) {
  auto words = split_words(text);
  if (words.empty()) return {};
  if (words.size() == 3 && words[1] == "-") words = {">=", words[0], "<=", words[2]};
  Interval all;
  std::string sign;
  // An interval cannot leave out one version, so `!=` is ignored, as node-semver ignores it.
  std::erase_if(words, [](std::string_view word) { return word.starts_with("!="); });
  for (const auto word : words) {
    const size_t start = word.find_first_not_of("<>=~^");
    sign += word.substr(0, start);
    if (start == std::string_view::npos) continue;
    const auto version = parse_partial(word.substr(start));
    const auto one = version ? interval_of(std::exchange(sign, ""), *version) : std::nullopt;
    if (!one) return {};
    prereleases |= !version->suffix.empty();
    all = {std::max(all.low, one->low), std::min(all.high, one->high)};
  }
  return sign.empty() ? std::optional(all) : std::nullopt;
}

}  // namespace

std::optional<FullVersion> parse_full_version(std::string_view text) {
  const auto partial = parse_partial(text);
  if (!partial || partial->given != 3) return {};
  return FullVersion{partial->numbers, partial->suffix == "+" ? "" : partial->suffix};
}

std::optional<VersionRange> parse_version_range(std::string_view text) {
  VersionRange range;
  const auto choices = replace_all(replace_all(text, "||", "|"), ",", " ");
  for (const auto choice : split(choices, '|')) {
    const auto interval = parse_interval(choice, range.prereleases);
    if (!interval) return std::nullopt;
    range.intervals.push_back(*interval);
  }
  return range;
}

Result<VersionRange> parse_python_range(std::string_view text) {
  if (text.starts_with("pypy") || text.starts_with("graalpy"))
    return fail("the built-in actions/setup-python does not support \"{}\"", text)
        .help("it provides CPython");
  const bool free_threaded = text.ends_with('t') || text.ends_with("t-dev");
  auto plain = replace_all(text, "~=", "~");
  if (free_threaded) plain.erase(plain.rfind('t'), 1);
  auto range = parse_version_range(plain);
  if (!range)
    return fail("invalid Python version \"{}\"", text).help("write it as '3.12', '3.x' or '>=3.10 <3.14'");
  range->free_threaded = free_threaded;
  return *std::move(range);
}

bool contains(const VersionRange& range, const FullVersion& version) {
  return (version.suffix.empty() || range.prereleases) &&
         std::ranges::any_of(range.intervals, [&](const Interval& interval) {
           return interval.low <= version.numbers && version.numbers < interval.high;
         });
}

std::string dotted(const Version& version) {
  return fmt::format("{}.{}.{}", version[0], version[1], version[2]);
}

std::string to_specifier(const Interval& interval) {
  return fmt::format(">={},<{}", dotted(interval.low), dotted(interval.high));
}

}  // namespace wheelmill::actions
