// Builds a workflow's jobs from the `jobs` key. It handles all jobs together, because `needs` can be checked
// for unknown jobs and cycles only when every job is known.
#pragma once

#include "workflow/findings.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

void add_jobs(Workflow& workflow, Template jobs, Findings& findings);

}  // namespace wheelmill::workflow
