// The options that tell `index`, `serve` and `wheel pick` where to find wheels: in given paths, or in the
// local release store.
#pragma once

#include "cli/options/command.hpp"
#include "index/sources.hpp"

namespace wheelmill::cli {

// Returns the shared options, followed by `others`.
std::vector<Option> with_source_options(index::Sources& sources, const std::vector<Option>& others);
// Validates the options, and adds the release store's directory if no path was given.
Result<index::Sources> complete_sources(index::Sources sources);
// The error for sources that contain no wheel.
Failure no_wheels_in(const index::Sources& sources);

}  // namespace wheelmill::cli
