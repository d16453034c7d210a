// The options by which `index`, `serve` and `wheel pick` are told where wheels are.
#pragma once

#include "cli/options/command.hpp"
#include "index/sources.hpp"

namespace wheelmill::cli {

// Those options, and then the command's own.
std::vector<Option> with_source_options(index::Sources& sources, const std::vector<Option>& others);
// Checks them, and adds where the local releases are.
Result<index::Sources> complete_sources(index::Sources sources);
// Why a command that needs wheels cannot go on.
Failure no_wheels_in(const index::Sources& sources);

}  // namespace wheelmill::cli
