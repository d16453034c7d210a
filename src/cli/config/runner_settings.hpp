// The tables `[runners]` and `[containers]` of the user's configuration.
#pragma once

#include "cli/config/settings.hpp"
#include "cli/config/toml_file.hpp"

namespace wheelmill::cli {

Result<> read_runners(const toml::node& node, Settings& settings);
Result<> read_containers(const toml::node& node, Settings& settings);

}  // namespace wheelmill::cli
