// Builds the steps of a job or a composite action. It handles the whole list at once, because step ids must
// be unique and a step may refer only to earlier steps.
#pragma once

#include <vector>

#include "workflow/findings.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

std::vector<Step> build_steps(Template sequence, Findings& findings);

}  // namespace wheelmill::workflow
