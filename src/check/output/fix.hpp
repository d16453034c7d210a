// Makes the findings' repairs in a file's own bytes, so that its encoding and line endings stay as they are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/finding.hpp"

namespace wheelmill::check {

// The texts of the edits must be ASCII. Of two edits that overlap, the second is left out.
std::string apply_fixes(std::string_view bytes, const std::vector<Finding>& findings);

}  // namespace wheelmill::check
