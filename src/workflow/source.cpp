#include "workflow/source.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "expr/unicode.hpp"

namespace wheelmill::workflow {
namespace {

constexpr size_t max_file_bytes = size_t{500} * 1024;

Failure too_large() {
  return fail("the file is larger than 500 KB, which is GitHub's limit")
      .at({.line = 1, .column = 1})
      .help("move long scripts to files of their own");
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return expr::replacement_character;
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    const auto pair = expr::join_surrogates(unit(at), unit(at + 2));
    expr::append_character(text, pair.value_or(unit(at)));
    if (pair) at += 2;
  }
  return text;
}

// Without a byte order mark, UTF-16 shows in the zero byte of the first character, which is ASCII.
std::string to_utf8(std::string_view bytes) {
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xFE\xFF") || bytes[0] == 0) return from_utf16(bytes, true);
    if (bytes.starts_with("\xFF\xFE") || bytes[1] == 0) return from_utf16(bytes, false);
  }
  if (std::ranges::all_of(bytes, [](char byte) { return (byte & 0x80) == 0; })) return std::string(bytes);
  std::string text;
  while (!bytes.empty()) {
    expr::append_character(text, expr::take_character(bytes).value_or(expr::replacement_character));
  }
  return text;
}

}  // namespace

Result<std::string> decode_source(std::string_view bytes) {
  if (bytes.size() > 4 * max_file_bytes) return too_large();
  auto text = replace_all(to_utf8(bytes), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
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
  if (character == "\n") {
    ++line;
    column = 1;
  }
  return character;
}

void Cursor::skip_bytes(size_t count) {
  const size_t left = rest.size() - std::min(count, rest.size());
  while (rest.size() > left) advance();
}

Span Cursor::span() const {
  Cursor end{.rest = rest.substr(0, rest.find('\n')), .column = 0};
  end.skip_bytes(end.rest.size());
  return {.line = line, .column = column, .length = end.column};
}

}  // namespace wheelmill::workflow
