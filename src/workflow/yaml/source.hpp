// A file's text: decoding it, and finding lines and columns in it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// Converts UTF-8 or UTF-16 to valid UTF-8 with LF line endings. Refuses a file that is too large for GitHub.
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
