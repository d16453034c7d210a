// Applies the fixes for `check --fix`. It edits the file's original bytes, so the encoding and line endings
// stay unchanged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/finding.hpp"

namespace wheelmill::check {

// The replacement texts must be ASCII. If two edits overlap, the second is skipped.
std::string apply_fixes(std::string_view bytes, const std::vector<Finding>& findings);

}  // namespace wheelmill::check
