// Runs a job that calls a reusable workflow.
//
// The called workflow goes through the same scheduler as the top-level one. Its cells appear in the run with
// the caller's name as a prefix.
#pragma once

#include "run/job/job.hpp"

namespace wheelmill::run {

// Runs the called workflow's jobs. The call itself uses no machine.
CellResult run_call(Shared& shared, const Assignment& assignment);

}  // namespace wheelmill::run
