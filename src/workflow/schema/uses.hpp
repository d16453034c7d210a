// Parses the value of `uses`. Steps and jobs share the syntax but accept different targets, so each has its
// own function. The caller must add the position in the file to an error.
#pragma once

#include "base/error.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

Result<Uses> parse_action_uses(const Word& word);
Result<Uses> parse_workflow_uses(const Word& word);

}  // namespace wheelmill::workflow
