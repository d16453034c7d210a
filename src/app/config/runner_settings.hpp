// Reads the `[runners]` and `[containers]` tables of the user's configuration file.
#pragma once

#include "app/config/settings.hpp"
#include "app/config/toml_file.hpp"

namespace wheelmill::app {

Result<> read_runners(const toml::node& node, Settings& settings);
Result<> read_containers(const toml::node& node, Settings& settings);

}  // namespace wheelmill::app
