#include "report/terminal/table.hpp"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "base/unicode.hpp"

namespace wheelmill::report {
namespace {

// True for control characters, and for characters that change the text direction.
bool is_control_character(char32_t c) {
  return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

// Consumes one character and returns its width. An unknown character counts as wide, so that no line wraps.
size_t take_columns(std::string_view& text) {
  constexpr char32_t as_emoji = 0xfe0f;  // Widens the character before it.
  const char32_t character = take_character(text).value_or(replacement_character);
  if (character < 0x300 || character == as_emoji) return 1;
  // Use a separate locale, because the program runs in the C locale, which knows only ASCII.
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr) return character < 0x1100 || (character >= 0x2000 && character < 0x2800) ? 1 : 2;
  auto* const usual = uselocale(utf8);
  const int width = wcwidth(static_cast<wchar_t>(character));
  uselocale(usual);
  return width < 0 ? 2 : width;
}

}  // namespace

std::string format_table(const std::vector<Strings>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const auto cell = printable(row[i]);
      line += "  " + cell + std::string(widths[i] - columns_of(cell), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string printable(std::string_view text, size_t width) {
  const auto plain = without_escapes(text);
  std::string line;
  for (std::string_view rest = plain; !rest.empty() && width > 0; --width) {
    const char32_t character = take_character(rest).value_or(replacement_character);
    append_character(line, is_control_character(character) ? ' ' : character);
  }
  return line;
}

size_t columns_of(std::string_view text) {
  size_t columns = 0;
  while (!text.empty()) columns += take_columns(text);
  return columns;
}

std::string_view first_columns(std::string_view text, size_t columns) {
  for (auto rest = text; !rest.empty();) {
    const size_t taken = text.size() - rest.size();
    const size_t wanted = take_columns(rest);
    if (wanted > columns) return text.substr(0, taken);
    columns -= wanted;
  }
  return text;
}

}  // namespace wheelmill::report
