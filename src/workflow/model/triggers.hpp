// Builds a workflow's triggers from its `on`.
#pragma once

#include <vector>

#include "workflow/findings.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

std::vector<Trigger> build_triggers(Template on, Findings& findings);

}  // namespace wheelmill::workflow
