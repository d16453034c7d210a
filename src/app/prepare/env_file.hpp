// Files of NAME=VALUE lines, as `.env` files are written.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::app {

// act also replaces `$NAME` outside single quotes by an earlier value of the file, and drops a backslash that
// escapes nothing.
enum class EnvDialect { plain, act };

// Takes `#` comments, `export`, `NAME: VALUE`, and values in quotes, which may span lines. Within double
// quotes a backslash escapes `n`, a quote or itself. An error gives a line's number and none of its text,
// which may be secret.
Result<StringMap> parse_env_file(std::string_view text, EnvDialect dialect = EnvDialect::plain);

// The same from a file, which may also be a YAML mapping if it is named so.
Result<StringMap> read_env_file(const std::string& file, EnvDialect dialect);

// As UTF-8 with LF line endings, however it was saved.
Result<std::string> read_text_file(const std::string& file);

}  // namespace wheelmill::app
