// A file's text: decoding it, and finding lines and columns in it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// From UTF-8 or UTF-16. Bytes that are neither become U+FFFD, and a byte order mark stays.
std::string to_utf8(std::string_view bytes);

// The same, with no byte order mark and LF line endings. Refuses more than GitHub takes.
Result<std::string> decode_source(std::string_view bytes);

// Walks through UTF-8 text and keeps count of where it is. Columns count characters.
struct Cursor {
  std::string_view rest;
  int line = 1;
  int column = 1;

  // Moves past one character, and returns its bytes.
  std::string_view advance();
  void skip_bytes(size_t count);
  // From here to the end of `rest` or of the line.
  Span span() const;
};

}  // namespace wheelmill::workflow
