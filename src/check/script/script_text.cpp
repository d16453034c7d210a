// Implements the plain-text helper functions that script.hpp declares.
#include <algorithm>
#include <cstring>

#include "check/script/script.hpp"

namespace wheelmill::check {
namespace {

// Returns true if `word` occurs in `text` with no word character directly before or after it.
template <class IsPart>
bool has_word(std::string_view text, std::string_view word, const IsPart& is_part) {
  for (size_t at = text.find(word); !word.empty() && at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_part(text[at - 1])) && (end == text.size() || !is_part(text[end]))) return true;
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
  return has_word(text, name, is_name_character);
}

bool contains_any(std::string_view text, std::string_view parts) {
  while (!parts.empty() && !text.empty()) {
    const auto part = parts.substr(0, parts.find(' '));
    // memmem is faster than find(), which stops at every occurrence of the first letter.
    if (::memmem(text.data(), text.size(), part.data(), part.size())) return true;
    parts.remove_prefix(std::min(parts.size(), part.size() + 1));
  }
  return false;
}

bool is_any_of(std::string_view text, std::string_view words) {
  return has_word(words, text, [](char character) { return character != ' '; }) && !text.contains(' ');
}

size_t past_brackets(std::string_view text, size_t start) {
  std::string awaited;  // A stack of the closing characters for the open brackets and quotes.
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
