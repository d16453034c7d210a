// Runs one cell in an open session: sets up the contexts, runs the steps and evaluates the outputs.
//
// The job's time limit and its cancellation are handled here, so that a step only has to watch a stop token.
#pragma once

#include "run/job/job.hpp"
#include "run/job/job_session.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// Returns the job's `timeout-minutes`, or 0 if it has none.
Result<double> time_limit_of(const Assignment& assignment);

Result<CellResult> run_in_session(Shared& shared, const Assignment& assignment, JobSession& session,
                                  JobLog& log);

}  // namespace wheelmill::run
