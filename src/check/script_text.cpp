// The helpers of script.hpp that look at plain text.
#include <algorithm>

#include "check/script.hpp"

namespace wheelmill::check {
namespace {

template <class Test>
bool any_word(std::string_view words, const Test& test) {
  while (!words.empty()) {
    const auto word = words.substr(0, words.find(' '));
    if (test(word)) return true;
    words.remove_prefix(std::min(words.size(), word.size() + 1));
  }
  return false;
}

}  // namespace

bool is_name_character(char character) {
  return character == '_' || (character >= '0' && character <= '9') ||
         (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

std::string_view name_at(std::string_view text) {
  if (text.empty() || (text[0] >= '0' && text[0] <= '9')) return {};
  return text.substr(0, std::ranges::find_if_not(text, is_name_character) - text.begin());
}

bool mentions(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); !name.empty() && at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !is_name_character(text[at - 1])) &&
        (end == text.size() || !is_name_character(text[end]))) {
      return true;
    }
  }
  return false;
}

bool contains_any(std::string_view text, std::string_view parts) {
  return any_word(parts, [&](std::string_view part) { return text.contains(part); });
}

bool is_any_of(std::string_view text, std::string_view words) {
  return any_word(words, [&](std::string_view word) { return text == word; });
}

size_t past_brackets(std::string_view text, size_t start) {
  std::string awaited;  // What closes each bracket or quote that is open.
  for (size_t at = start; at < text.size(); ++at) {
    const char character = text[at];
    const char closer = awaited.empty() ? '\0' : awaited.back();
    if (character == closer && !awaited.empty()) {
      awaited.pop_back();
      if (awaited.empty()) return at + 1;
    } else if (closer == '\'') {
      continue;
    } else if (character == '\\') {
      ++at;
    } else if ((character == '(' || character == '{') && (closer != '"' || text[at - 1] == '$')) {
      awaited += character == '(' ? ')' : '}';
    } else if ((character == '"' || character == '\'') && closer != '"') {
      awaited += character;
    }
  }
  return text.size();
}

}  // namespace wheelmill::check
