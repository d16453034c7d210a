// Files of NAME=VALUE lines, as `.env` files are written.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::cli {

// Takes `#` comments, `export`, and values in quotes, which may span lines. Within double quotes a backslash
// escapes `n`, a quote or itself. An error gives a line's number and none of its text, which may be secret.
Result<StringMap> parse_env_file(std::string_view text);

}  // namespace wheelmill::cli
