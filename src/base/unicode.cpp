#include "base/unicode.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>

#include "base/text.hpp"

namespace wheelmill {
namespace {

bool is_ascii(char byte) { return (byte & 0x80) == 0; }
bool is_surrogate(char32_t character) { return character >= 0xD800 && character <= 0xDFFF; }

char32_t upper_case(char32_t character) {
  if (character < 0x80) return character >= 'a' && character <= 'z' ? character - 'a' + 'A' : character;
  // Unicode maps a few letters, such as the dotless i, to ASCII letters. .NET's ordinal comparison never
  // does.
#ifdef _WIN32
  const char32_t upper = character > 0xffff ? character : towupper(character);
#else
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const char32_t upper = unicode ? towupper_l(character, unicode) : character;
#endif
  return upper < 0x80 ? character : upper;
}

}  // namespace

std::optional<char32_t> take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC0 || lead > 0xF4) return std::nullopt;

  const size_t following = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
  if (text.size() < following) return std::nullopt;
  char32_t character = lead & (0x3FU >> following);
  for (const char byte : text.substr(0, following)) {
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    character = character << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 4> smallest = {0, 0x80, 0x800, 0x10000};
  if (character < smallest[following] || character > 0x10FFFF || is_surrogate(character)) return std::nullopt;
  text.remove_prefix(following);
  return character;
}

void append_character(std::string& text, char32_t character) {
  if (character < 0x80) {
    text += static_cast<char>(character);
    return;
  }
  if (is_surrogate(character)) character = replacement_character;
  int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80U >> following | character >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80 | (character >> (6 * following) & 0x3F));
}

std::optional<char32_t> join_surrogates(char32_t high, char32_t low) {
  if ((high & 0xFC00) != 0xD800 || (low & 0xFC00) != 0xDC00) return std::nullopt;
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

bool is_space(char32_t character) {
  if (character < 0x80) return character == ' ' || (character >= '\t' && character <= '\r');
  constexpr std::u32string_view others = U"\x85\u00A0\u1680\u2028\u2029\u202F\u205F\u3000";
  return (character >= 0x2000 && character <= 0x200A) || others.contains(character);
}

std::string_view skip_space(std::string_view text) {
  for (auto rest = text; !rest.empty() && is_space(take_character(rest).value_or(0));) text = rest;
  return text;
}

std::string_view trim_space(std::string_view text) {
  text = skip_space(text);
  if (text.empty() || (is_ascii(text.back()) && !is_space(text.back()))) return text;
  size_t length = 0;
  for (auto rest = text; !rest.empty();) {
    if (!is_space(take_character(rest).value_or(0))) length = text.size() - rest.size();
  }
  return text.substr(0, length);
}

size_t utf16_length(std::string_view text) {
  size_t length = 0;
  while (!text.empty()) length += take_character(text).value_or(0) > 0xFFFF ? 2 : 1;
  return length;
}

std::string_view first_characters(std::string_view text, size_t count) {
  auto rest = text;
  for (; count > 0 && !rest.empty(); --count) take_character(rest);
  return text.substr(0, text.size() - rest.size());
}

std::string fold_case(std::string_view text) {
  if (std::ranges::all_of(text, is_ascii)) return to_upper(text);
  std::string folded;
  folded.reserve(text.size());
  while (!text.empty()) {
    const char first = text.front();
    if (const auto character = take_character(text)) {
      append_character(folded, upper_case(*character));
    } else {
      folded += first;
    }
  }
  return folded;
}

bool equal_folded(std::string_view a, std::string_view b) {
  const bool has_ascii_side = std::ranges::all_of(a, is_ascii) || std::ranges::all_of(b, is_ascii);
  return has_ascii_side ? equal_ignoring_case(a, b) : fold_case(a) == fold_case(b);
}

}  // namespace wheelmill
