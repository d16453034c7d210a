// Builds a workflow's triggers from the `on` key. That key may be a name, a list or a mapping; all three
// become the same list, so that other code handles only one form.
#pragma once

#include <vector>

#include "workflow/findings.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

std::vector<Trigger> build_triggers(Template on, Findings& findings);

}  // namespace wheelmill::workflow
