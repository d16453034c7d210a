#include "charset/charset.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"

namespace wheelmill::charset {
namespace {

char32_t take_utf16(std::string_view& bytes, bool big_endian) {
  namespace utf = boost::locale::utf;
  const std::array units{static_cast<char16_t>(number_at(bytes, 0, 2, big_endian)),
                         static_cast<char16_t>(number_at(bytes, 2, 2, big_endian))};
  const char16_t* next = units.data();
  const auto character =
      utf::utf_traits<char16_t>::decode(next, next + std::min(bytes.size() / 2, units.size()));
  const bool is_valid = character != utf::illegal && character != utf::incomplete;
  // After half a surrogate pair, the next unit is a character of its own.
  bytes = slice(bytes, is_valid ? 2 * (next - units.data()) : 2);
  return is_valid ? character : replacement_character;
}

}  // namespace

Encoding marked_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFE\xFF")) return Encoding::utf16_big_endian;
  return bytes.starts_with("\xFF\xFE") ? Encoding::utf16_little_endian : Encoding::utf8;
}

Encoding detect_encoding(std::string_view bytes) {
  if (bytes.size() >= 2 && bytes[0] == 0) return Encoding::utf16_big_endian;
  if (bytes.size() >= 2 && bytes[1] == 0) return Encoding::utf16_little_endian;
  return marked_encoding(bytes);
}

std::string to_utf8(std::string_view bytes, Encoding encoding) {
  bytes = skip_byte_order_mark(bytes, encoding);
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    if (encoding == Encoding::utf8) {
      // Most files are all ASCII, which is faster to copy in one piece.
      const auto ascii =
          std::ranges::find_if(bytes, [](char byte) { return (byte & 0x80) != 0; }) - bytes.begin();
      text += bytes.substr(0, ascii);
      bytes.remove_prefix(ascii);
    }
    if (!bytes.empty()) append_character(text, take_character(bytes, encoding));
  }
  return text;
}

std::string to_utf8_if_marked(std::string_view bytes) {
  const auto encoding = marked_encoding(bytes);
  return encoding == Encoding::utf8 ? std::string(without_bom(bytes)) : to_utf8(bytes, encoding);
}

std::string_view skip_byte_order_mark(std::string_view bytes, Encoding encoding) {
  auto rest = bytes;
  return !rest.empty() && take_character(rest, encoding) == U'\uFEFF' ? rest : bytes;
}

char32_t take_character(std::string_view& bytes, Encoding encoding) {
  if (encoding == Encoding::utf8) return wheelmill::take_character(bytes).value_or(replacement_character);
  return take_utf16(bytes, encoding == Encoding::utf16_big_endian);
}

std::string encode_ascii(std::string_view ascii, Encoding encoding) {
  std::string bytes;
  for (const char character : ascii) {
    if (encoding == Encoding::utf16_big_endian) bytes += '\0';
    bytes += character;
    if (encoding == Encoding::utf16_little_endian) bytes += '\0';
  }
  return bytes;
}

}  // namespace wheelmill::charset
