// The life of one cell once it has a machine: set-up, steps and outputs.
#pragma once

#include "run/job/job.hpp"
#include "run/job/job_session.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// In minutes; 0 for none.
Result<double> time_limit_of(const Assignment& assignment);

Result<CellResult> run_in_session(Shared& shared, const Assignment& assignment, JobSession& session,
                                  JobLog& log);

}  // namespace wheelmill::run
