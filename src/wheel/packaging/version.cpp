#include "wheel/packaging/version.hpp"

#include <algorithm>
#include <initializer_list>
#include <tuple>

#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

bool take_version_separator(std::string_view& text) {
  return take_prefix(text, ".") || take_prefix(text, "-") || take_prefix(text, "_");
}

// A number that is too large is not consumed, which makes the whole version invalid.
std::optional<int64_t> take_version_number(std::string_view& text) {
  auto rest = text;
  const auto number = parse_integer(take_digits(rest));
  if (number) text = rest;
  return number;
}

// Consumes a suffix such as ".post1", "-rc.2" or "dev", and returns its word and number.
std::optional<std::pair<std::string, int64_t>> take_version_suffix(
    std::string_view& text, std::initializer_list<std::string_view> words) {
  auto rest = text;
  take_version_separator(rest);
  for (const auto word : words) {
    if (!take_prefix(rest, word)) continue;
    take_version_separator(rest);
    const auto number = take_version_number(rest);
    text = rest;
    return std::pair(std::string(word), number.value_or(0));
  }
  return std::nullopt;
}

bool is_numeric_segment(std::string_view segment) { return std::ranges::all_of(segment, is_digit); }

bool take_local_segments(std::string_view& text, Strings& local) {
  do {
    auto segment = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789"));
    if (segment.empty()) return false;
    text.remove_prefix(segment.size());
    if (is_numeric_segment(segment)) {
      segment.remove_prefix(std::min(segment.find_first_not_of('0'), segment.size() - 1));
    }
    local.emplace_back(segment);
  } while (take_version_separator(text));
  return true;
}

std::optional<Version> read_version(std::string_view text) {
  Version version;
  take_prefix(text, "v");
  auto number = take_version_number(text);
  if (number && take_prefix(text, "!")) {
    version.epoch = *number;
    number = take_version_number(text);
  }
  if (!number) return std::nullopt;
  version.release.push_back(*number);
  while (text.size() > 1 && text[0] == '.' && is_digit(text[1])) {
    text.remove_prefix(1);
    number = take_version_number(text);
    if (!number) return std::nullopt;
    version.release.push_back(*number);
  }
  version.pre = take_version_suffix(text, {"alpha", "beta", "preview", "pre", "rc", "a", "b", "c"});
  if (version.pre) {
    auto& word = version.pre->first;
    word = word[0] == 'a' || word[0] == 'b' ? word.substr(0, 1) : "rc";
  }
  if (text.size() > 1 && text[0] == '-' && is_digit(text[1])) {
    text.remove_prefix(1);
    version.post = take_version_number(text);
  } else if (const auto post = take_version_suffix(text, {"post", "rev", "r"})) {
    version.post = post->second;
  }
  if (const auto dev = take_version_suffix(text, {"dev"})) version.dev = dev->second;
  if (take_prefix(text, "+") && !take_local_segments(text, version.local)) return std::nullopt;
  if (!text.empty()) return std::nullopt;
  return version;
}

auto version_order(const Version& version) {
  auto release = version.release;
  while (!release.empty() && release.back() == 0) release.pop_back();
  // The phases sort as "", "a", "b", "rc", "z". A plain .dev release gets "", so it comes before every
  // pre-release, and a final release gets "z".
  const auto phase = version.pre.value_or(std::pair(version.dev && !version.post ? "" : "z", 0));
  std::vector<std::pair<size_t, std::string>> local;
  local.reserve(version.local.size());
  // Numeric segments sort after words, and a number with more digits is greater.
  for (const auto& part : version.local) local.emplace_back(is_numeric_segment(part) ? part.size() : 0, part);
  return std::tuple(version.epoch, release, phase, version.post.value_or(-1), version.dev.value_or(INT64_MAX),
                    local);
}

bool release_starts_with(const Version& version, const Version& prefix, size_t count) {
  auto release = version.release;
  release.resize(count);
  return version.epoch == prefix.epoch && std::equal(release.begin(), release.end(), prefix.release.begin());
}

Result<bool> meets_specifier(Version version, std::string_view specifier) {
  const auto sign = specifier.substr(0, specifier.find_first_not_of("<>=!~"));
  auto text = trim(specifier.substr(sign.size()));
  if (sign == "===") return equal_ignoring_case(text, to_text(version));
  const bool wildcard = text.ends_with(".*");
  if (wildcard) text.remove_suffix(2);
  const auto bound = TRY(parse_version(text));
  if (bound.local.empty()) version.local.clear();

  if (sign == "==" || sign == "!=") {
    const bool same = wildcard ? release_starts_with(version, bound, bound.release.size()) : version == bound;
    return same == (sign == "==");
  }
  const bool same_release = Version{version.epoch, version.release} == Version{bound.epoch, bound.release};
  const auto is_early = [](const Version& one) { return one.pre || one.dev; };
  if (sign == "~=") return version >= bound && release_starts_with(version, bound, bound.release.size() - 1);
  if (sign == ">=") return version >= bound;
  if (sign == "<=") return version <= bound;
  if (sign == "<") return version < bound && (!same_release || !is_early(version) || is_early(bound));
  if (sign == ">") return version > bound && (!same_release || !version.post || bound.post);
  return fail("\"{}\" is not a version specifier", specifier);
}

}  // namespace

std::weak_ordering Version::operator<=>(const Version& other) const {
  return version_order(*this) <=> version_order(other);
}

Result<Version> parse_version(std::string_view text) {
  if (auto version = read_version(to_lower(trim(text)))) return *std::move(version);
  return fail("\"{}\" is not a version", text)
      .help("expected a PEP 440 version, such as 2.8.3.post1+cu128torch2.9");
}

std::string to_text(const Version& version) {
  Strings release;
  for (const auto number : version.release) release.push_back(std::to_string(number));
  auto text = (version.epoch == 0 ? "" : fmt::format("{}!", version.epoch)) + join(release, ".");
  if (version.pre) text += fmt::format("{}{}", version.pre->first, version.pre->second);
  if (version.post) text += fmt::format(".post{}", *version.post);
  if (version.dev) text += fmt::format(".dev{}", *version.dev);
  if (!version.local.empty()) text += "+" + join(version.local, ".");
  return text;
}

Result<bool> satisfies(const Version& version, std::string_view specifiers) {
  bool all = true;
  for (const auto specifier : split(specifiers, ',')) {
    if (!trim(specifier).empty() && !TRY(meets_specifier(version, trim(specifier)))) all = false;
  }
  return all;
}

}  // namespace wheelmill::wheel
