// Lets a user silence a rule with `# wheelmill: ignore[RULE, ...]` or `# wheelmill: ignore-file[RULE, ...]`.
// The comments are found in the raw text, so they also work inside scripts.
#pragma once

#include <string_view>
#include <vector>

#include "check/finding.hpp"

namespace wheelmill::check {

// An `ignore` comment applies to its own line, or to the next line if the comment stands alone. It also
// applies to everything indented under that line. This function removes the silenced findings, and adds a
// finding for each invalid comment.
void apply_silence_comments(std::string_view text, std::vector<Finding>& findings);

}  // namespace wheelmill::check
