#include "plan/pattern.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/unicode.hpp"

namespace wheelmill::plan {
namespace {

constexpr char32_t last_character = 0x10FFFF;

// One element of a pattern: the characters that it matches, and how many times it may occur.
struct Piece {
  std::vector<std::pair<char32_t, char32_t>> ranges;
  bool optional = false;
  bool repeats = false;
  bool whole_directories = false;  // For `**/`: the match is empty or ends in a slash.

  bool takes(char32_t character) const {
    return std::ranges::any_of(
        ranges, [&](auto range) { return character >= range.first && character <= range.second; });
  }
};

char32_t take(std::string_view& text) { return take_character(text).value_or(replacement_character); }

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// The caller has already consumed the opening bracket.
Piece take_set(std::string_view& pattern) {
  Piece piece;
  while (!pattern.empty() && !skip(pattern, "]")) {
    const char32_t first = take(pattern);
    const bool is_range = pattern.size() > 1 && pattern[1] != ']' && skip(pattern, "-");
    piece.ranges.emplace_back(first, is_range ? take(pattern) : first);
  }
  return piece;
}

std::vector<Piece> parse(std::string_view pattern) {
  std::vector<Piece> pieces;
  while (!pattern.empty()) {
    if (skip(pattern, "**")) {
      pieces.push_back({.ranges = {{0, last_character}},
                        .optional = true,
                        .repeats = true,
                        .whole_directories = skip(pattern, "/")});
    } else if (skip(pattern, "*")) {
      pieces.push_back(
          {.ranges = {{0, '/' - 1}, {'/' + 1, last_character}}, .optional = true, .repeats = true});
    } else if (!pieces.empty() && skip(pattern, "?")) {
      pieces.back().optional = true;
    } else if (!pieces.empty() && skip(pattern, "+")) {
      pieces.back().repeats = true;
    } else if (skip(pattern, "[")) {
      pieces.push_back(take_set(pattern));
    } else {
      if (pattern.size() > 1) skip(pattern, "\\");
      const char32_t character = take(pattern);
      pieces.push_back({.ranges = {{character, character}}});
    }
  }
  return pieces;
}

}  // namespace

// Tracks all possible matches at once instead of backtracking, so the time is at most proportional to the
// pattern's length times the text's length.
bool matches_pattern(std::string_view pattern, std::string_view text) {
  std::u32string characters;
  while (!text.empty()) characters += take(text);

  // reached[N] is true if the pieces so far can match the first N characters.
  std::vector<bool> reached(characters.size() + 1);
  reached[0] = true;
  for (const auto& piece : parse(pattern)) {
    auto next = piece.optional ? reached : std::vector<bool>(reached.size());
    bool inside = false;
    for (size_t i = 0; i < characters.size(); ++i) {
      inside = (reached[i] || (inside && piece.repeats)) && piece.takes(characters[i]);
      if (inside && (!piece.whole_directories || characters[i] == '/')) next[i + 1] = true;
    }
    reached = std::move(next);
  }
  return reached.back();
}

bool matches_patterns(const std::vector<workflow::Word>& patterns, std::string_view text) {
  bool matched = false;
  for (const auto& word : patterns) {
    std::string_view pattern = word.text;
    const bool negated = skip(pattern, "!");
    if (matched == negated && matches_pattern(pattern, text)) matched = !negated;
  }
  return matched;
}

}  // namespace wheelmill::plan
