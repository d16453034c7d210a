#include "base/windows_text.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

namespace wheelmill {
namespace {

bool starts_with_drive(std::string_view path) {
  const bool has_letter = path.size() >= 2 && (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z';
  return has_letter && path[1] == ':' && (path.size() == 2 || path[2] == '/');
}

// Backslashes are special only before a quote.
std::string quoted_argument(std::string_view argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string_view::npos)
    return std::string(argument);
  std::string text = "\"";
  size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') text.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, '\\') + '"';
}

// Removes one character from the pattern, together with its backslash if it is escaped.
unsigned char take_literal(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  const char c = pattern[0];
  pattern.remove_prefix(1);
  return c;
}

// Removes a `[...]` from the pattern and returns whether `c` matches it. If the bracket is never closed, it
// removes and returns nothing.
std::optional<bool> take_set(std::string_view& pattern, unsigned char c) {
  auto rest = pattern.substr(1);
  const bool negated = rest.starts_with('!') || rest.starts_with('^');
  rest.remove_prefix(negated ? 1 : 0);
  bool holds = false;
  for (bool first = true; !rest.empty() && (first || rest[0] != ']'); first = false) {
    const auto low = take_literal(rest);
    const bool is_range = rest.size() > 1 && rest[0] == '-' && rest[1] != ']';
    rest.remove_prefix(is_range ? 1 : 0);
    const auto high = is_range ? take_literal(rest) : low;
    holds = holds || (low <= c && c <= high);
  }
  if (rest.empty()) return std::nullopt;
  pattern = rest.substr(1);
  return holds != negated;
}

bool take_match(std::string_view& pattern, unsigned char c) {
  if (const auto in_set = pattern[0] == '[' ? take_set(pattern, c) : std::nullopt) return *in_set;
  const bool any = pattern[0] == '?';
  return take_literal(pattern) == c || any;
}

}  // namespace

std::string to_windows_path(std::string_view text) {
  if (!text.starts_with('/') || !starts_with_drive(text.substr(1))) return std::string(text);
  return replace_all(text.substr(1), "/", "\\") + (text.size() == 3 ? "\\" : "");
}

std::string from_windows_paths(std::string_view lines) {
  Strings converted;
  for (const auto line : split(lines, '\n')) {
    auto& path = converted.emplace_back(replace_all(line, "\\", "/"));
    const size_t start = std::min(path.find_first_not_of("! \t"), path.size());
    if (!starts_with_drive(std::string_view(path).substr(start))) continue;
    path.replace(start, 1, "/" + to_upper(path.substr(start, 1)));
  }
  return join(converted, "\n");
}

std::string windows_command_line(const Strings& arguments) {
  Strings words(arguments.size());
  std::ranges::transform(arguments, words.begin(), quoted_argument);
  return join(words, " ");
}

bool matches_name_in_any_case(std::string_view pattern, std::string_view name) {
  const auto lower_pattern = to_lower(pattern);
  const auto lower_name = to_lower(name);
  pattern = lower_pattern;
  name = lower_name;
  // After a mismatch, only the most recent `*` needs to be retried with one more character.
  std::optional<std::pair<std::string_view, std::string_view>> after_star;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = {pattern, name};
    } else if (!pattern.empty() && take_match(pattern, name[0])) {
      name.remove_prefix(1);
    } else if (after_star) {
      after_star->second.remove_prefix(1);
      std::tie(pattern, name) = *after_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace wheelmill
