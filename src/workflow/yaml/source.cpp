#include "workflow/yaml/source.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "base/unicode.hpp"

namespace wheelmill::workflow {
namespace {

constexpr size_t max_file_bytes = size_t{500} * 1024;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

int count_characters(std::string_view text) {
  int count = 0;
  for (const char byte : text) count += continues_character(byte) ? 0 : 1;
  return count;
}

Failure too_large() {
  return fail("the file is larger than 500 KB, which is GitHub's limit")
      .at({.line = 1, .column = 1})
      .help("move long scripts to files of their own");
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return replacement_character;
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    const auto pair = join_surrogates(unit(at), unit(at + 2));
    append_character(text, pair.value_or(unit(at)));
    if (pair) at += 2;
  }
  return text;
}

}  // namespace

// Without a byte order mark, UTF-16 shows in the zero byte of the first character, which is ASCII.
std::string to_utf8(std::string_view bytes) {
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xFE\xFF") || bytes[0] == 0) return from_utf16(bytes, true);
    if (bytes.starts_with("\xFF\xFE") || bytes[1] == 0) return from_utf16(bytes, false);
  }
  std::string text;
  text.reserve(bytes.size());
  while (true) {
    const auto ascii = bytes.substr(
        0, std::ranges::find_if(bytes, [](char byte) { return (byte & 0x80) != 0; }) - bytes.begin());
    text += ascii;
    bytes.remove_prefix(ascii.size());
    if (bytes.empty()) break;
    append_character(text, take_character(bytes).value_or(replacement_character));
  }
  return text;
}

Result<std::string> decode_source(std::string_view bytes) {
  if (bytes.size() > 4 * max_file_bytes) return too_large();
  auto text = to_utf8(bytes);
  if (text.contains('\r')) text = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.size() > max_file_bytes) return too_large();
  return text;
}

std::string_view Cursor::advance() {
  const auto character =
      rest.substr(0, rest.empty() ? 0 : std::max(1, std::countl_one<unsigned char>(rest[0])));
  rest.remove_prefix(character.size());
  ++column;
  if (character.starts_with('\n')) {
    ++line;
    column = 1;
  }
  return character;
}

void Cursor::skip_bytes(size_t count) {
  count = std::min(count, rest.size());
  while (count < rest.size() && continues_character(rest[count])) ++count;
  auto passed = rest.substr(0, count);
  rest.remove_prefix(count);
  for (size_t end = passed.find('\n'); end != std::string_view::npos; end = passed.find('\n')) {
    passed.remove_prefix(end + 1);
    ++line;
    column = 1;
  }
  column += count_characters(passed);
}

Span Cursor::span() const {
  return {.line = line, .column = column, .length = count_characters(rest.substr(0, rest.find('\n')))};
}

}  // namespace wheelmill::workflow
