// Parses what `uses` names. The errors have no place yet.
#pragma once

#include "base/error.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

Result<Uses> parse_action_uses(const Word& word);
Result<Uses> parse_workflow_uses(const Word& word);

}  // namespace wheelmill::workflow
