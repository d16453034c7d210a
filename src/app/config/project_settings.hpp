// The `[[replace]]` tables of a repository's wheelmill.toml.
#pragma once

#include "run/prepare/replacements.hpp"

namespace wheelmill::app {

// Also refuses every table that such a file may not have.
Result<> read_replacements(std::string_view text, run::Replacements& replacements);

}  // namespace wheelmill::app
