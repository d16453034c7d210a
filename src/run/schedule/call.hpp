// Runs a job that calls a reusable workflow.
//
// The called workflow goes through the same scheduler as the top-level one. Its cells appear in the run with
// the caller's name as a prefix.
#pragma once

#include "run/job/job.hpp"

namespace wheelmill::run {

// Finds unsupported features in the local reusable workflows that the plan calls, before the run starts. Only
// the first cell of each call is examined. Call this only if Callees::check_local_calls found no errors.
std::vector<Error> find_refusals_in_calls(const plan::Plan& plan, const expr::Scope& scope, Callees& callees,
                                          const Options& options);

// Runs the called workflow's jobs. The call itself uses no machine.
CellResult run_call(Shared& shared, const Assignment& assignment);

}  // namespace wheelmill::run
