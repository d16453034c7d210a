// Decodes a workflow file, and tracks lines and columns in it. All later stages see only UTF-8 with LF line
// endings, so the file's encoding cannot affect a result.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// Converts UTF-8 or UTF-16 to valid UTF-8 with LF line endings. Fails if the file exceeds GitHub's limit.
Result<std::string> decode_source(std::string_view bytes);

// A position in UTF-8 text, with its line and column. Columns count characters, not bytes.
struct Cursor {
  std::string_view rest;
  int line = 1;
  int column = 1;

  // Moves past one character, and returns its bytes.
  std::string_view advance();
  void skip_bytes(size_t count);
  // Returns the span from this position to the end of the line, or to the end of `rest` if that comes first.
  Span span() const;
};

}  // namespace wheelmill::workflow
