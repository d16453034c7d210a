// Checks that a job's call to a reusable workflow matches what that workflow declares. This is separate from
// loading, because it needs both files.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

// Returns the `permissions` that apply to a job: the job's own, else the workflow's, else those passed by the
// calling workflow. The result is absent if none is set, and the repository's settings then decide.
const Template& permissions_of(const Workflow& workflow, const Job& job, const Template& from_caller);

// GitHub converts any scalar for a string input. It converts nothing for a boolean or number input, not even
// the string "true" or null.
Result<> check_input_type(const Input& input, const json::Value& value);

// Reports inputs and secrets that are missing, unknown or of the wrong type. If `granted` is present, also
// reports permissions that the called workflow asks for and the job lacks. The errors point into the caller's
// file.
std::vector<Error> check_call(const Workflow& caller, const Job& job, const Template& granted,
                              const Workflow& callee);

}  // namespace wheelmill::workflow
