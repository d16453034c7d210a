// The syntax of the patterns in `branches`, `tags` and `paths` filters.
#pragma once

#include <string_view>

#include "base/error.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

// False for `types` and other lists of plain names.
bool holds_patterns(const Filter& filter);

// Refuses only what is malformed, and not a pattern that can match nothing. The error has no place yet.
Result<> check_pattern(std::string_view pattern);

}  // namespace wheelmill::workflow
