#include "base/suggestions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/unicode.hpp"

namespace wheelmill {
namespace {

constexpr size_t max_quoted = 100;
constexpr size_t max_listed = 40;

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  for (size_t i = 0; i < row.size(); ++i) row[i] = i;
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

const std::string* closest(std::string_view wrong, const Strings& choices) {
  if (wrong.size() > max_quoted) return nullptr;
  const std::string* best = nullptr;
  size_t to_beat = std::min<size_t>(3, (wrong.size() + 1) / 3) + 1;
  for (const auto& choice : choices) {
    if (choice.size() >= wrong.size() + to_beat) continue;
    const size_t distance = edit_distance(to_lower(wrong), to_lower(choice));
    if (distance >= to_beat) continue;
    best = &choice;
    to_beat = distance;
  }
  return best;
}

std::string quote(std::string_view text) {
  const auto shown = first_characters(text, max_quoted);
  return fmt::format("\"{}{}\"", replace_all(shown, "\n", "\\n"), shown.size() < text.size() ? "..." : "");
}

std::string list_of(const Strings& names, std::string_view conjunction) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i == max_listed) return fmt::format("{} {} {} more", text, conjunction, names.size() - i);
    if (i > 0) text += i + 1 < names.size() ? ", " : fmt::format(" {} ", conjunction);
    text += quote(names[i]);
  }
  return text;
}

std::string offer_choices(std::string_view wrong, const Strings& choices, std::string_view subject) {
  if (choices.empty()) return fmt::format("there are no {}", subject);
  const auto* guess = closest(wrong, choices);
  const auto opening = guess ? fmt::format("did you mean {}? The", quote(*guess)) : "the";
  return fmt::format("{} {} are {}", opening, subject, list_of(choices));
}

}  // namespace wheelmill
