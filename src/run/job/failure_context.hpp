// Saves and loads the state of a failed step, so that `wheelmill shell` can open a shell there after the run.
//
// The state is stored in the job's own directory, so it is removed together with the job's files.
#pragma once

#include "agent/protocol/client.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// Saves the context, and asks the agent to keep the job's files on its machine. Environment variables that
// hold a secret are dropped, and secrets in step scripts are masked.
Result<> save_failure_context(agent::Client& job, const agent::JobPlace& place,
                              FailureContext failure_context, const JobLog& log);
// Loads the context from a job directory that has been reopened.
Result<FailureContext> load_failure_context(agent::Client& job, const agent::JobPlace& place);

}  // namespace wheelmill::run
