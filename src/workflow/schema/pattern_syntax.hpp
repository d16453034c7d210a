// Validates the patterns in `branches`, `tags` and `paths` filters, so that a syntax error is reported at
// load time. Matching is in plan/pattern.hpp.
#pragma once

#include <string_view>

#include "base/error.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

// Returns false for filters that list plain names, such as `types`.
bool holds_patterns(const Filter& filter);

// Reports only syntax errors. A pattern that can never match is accepted. The caller must add the position in
// the file to the error.
Result<> check_pattern(std::string_view pattern);

}  // namespace wheelmill::workflow
