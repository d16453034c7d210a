// Comments that silence rules: `# wheelmill: ignore[RULE, ...]` and `# wheelmill: ignore-file[RULE, ...]`.
#pragma once

#include <string_view>
#include <vector>

#include "check/finding.hpp"

namespace wheelmill::check {

// `ignore` covers the line that it ends, or else the next line, and all that is indented under that line.
// Drops the findings that are covered, and adds one for each comment that is malformed.
void apply_silence_comments(std::string_view text, std::vector<Finding>& findings);

}  // namespace wheelmill::check
