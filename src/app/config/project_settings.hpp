// Reads the `[[replace]]` tables of a repository's wheelmill.toml. They skip or replace steps without any
// change to the workflow file.
#pragma once

#include "run/prepare/replacements.hpp"

namespace wheelmill::app {

// Also rejects every table that wheelmill.toml may not have.
Result<> read_replacements(std::string_view text, run::Replacements& replacements);

}  // namespace wheelmill::app
