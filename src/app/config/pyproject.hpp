// Reads an extension for `init` and `matrix`. Its pyproject.toml is parsed here, so that the `scaffold`
// library needs no TOML parser.
#pragma once

#include "scaffold/extension.hpp"

namespace wheelmill::app {

// `directory` must be an absolute path.
Result<scaffold::Extension> extension_in(const std::string& directory);

}  // namespace wheelmill::app
