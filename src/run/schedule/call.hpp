// A cell that calls a reusable workflow.
#pragma once

#include "run/job/job.hpp"

namespace wheelmill::run {

// The refusals that can be foreseen in the run's own workflows that the plan calls, going by each call's
// first cell. Callees::check_own must have found nothing.
std::vector<Error> find_refusals_in_calls(const plan::Plan& plan, const expr::Scope& scope, Callees& callees,
                                          const Options& options);

// Runs the called workflow's jobs. It takes no machine itself.
CellResult run_call(Shared& shared, const Assignment& assignment);

}  // namespace wheelmill::run
