#include "workflow/yaml/source.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "charset/charset.hpp"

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

}  // namespace

Result<std::string> decode_source(std::string_view bytes) {
  if (bytes.size() > 4 * max_file_bytes) return too_large();
  auto text = charset::to_utf8(bytes, charset::detect_encoding(bytes));
  if (text.contains('\r')) text = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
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
