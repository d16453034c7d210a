// Parses files of NAME=VALUE lines, in the style of `.env` files.
//
// These files often hold secrets, so an error gives the line number but never the text of the line.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::app {

// act's dialect also replaces `$NAME` outside single quotes by an earlier value from the file, and drops a
// backslash that escapes nothing.
enum class EnvDialect { plain, act };

// Accepts `#` comments, `export`, `NAME: VALUE`, and quoted values, which may span lines. Inside double
// quotes, a backslash escapes `n`, a quote or another backslash.
Result<StringMap> parse_env_file(std::string_view text, EnvDialect dialect = EnvDialect::plain);

// Reads and parses a file. A file whose name ends in .yml or .yaml may also be a YAML mapping.
Result<StringMap> read_env_file(const std::string& file, EnvDialect dialect);

// Returns the file's text as UTF-8 with LF line endings, even if it was saved as UTF-16 or with CRLF.
Result<std::string> read_text_file(const std::string& file);

}  // namespace wheelmill::app
