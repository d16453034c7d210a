// Checks a job that calls a reusable workflow against that workflow.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

// The `permissions` in force for a job: its own, else its workflow's, else those that the workflow was called
// with. Absent when it is up to the repository's settings.
const Template& permissions_of(const Workflow& workflow, const Job& job, const Template& from_caller);

// Inputs and secrets that are missing, unknown or of the wrong type, and permissions beyond those `granted`
// to the job, if they are known. The errors are in the caller's file.
std::vector<Error> check_call(const Workflow& caller, const Job& job, const Template& granted,
                              const Workflow& callee);

}  // namespace wheelmill::workflow
