// Builds the steps of a job or a composite action.
#pragma once

#include <vector>

#include "workflow/findings.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

std::vector<Step> build_steps(Template sequence, Findings& findings);

}  // namespace wheelmill::workflow
