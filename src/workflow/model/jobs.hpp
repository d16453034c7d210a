// Builds a workflow's jobs, and checks that their needs can be met.
#pragma once

#include "workflow/findings.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

void add_jobs(Workflow& workflow, Template jobs, Findings& findings);

}  // namespace wheelmill::workflow
