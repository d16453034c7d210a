// Where a step failed, for a person who wants to look: `shell` and `--pause-on-failure`.
#pragma once

#include "agent/protocol/client.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// Has the job's files left on its machine, with the scene among them. No variable or script with a secret
// stays.
Result<> leave_scene(agent::Client& job, const agent::JobPlace& place, FailureContext scene,
                     const JobLog& log);
// In a job's directory that has been opened again.
Result<FailureContext> find_scene(agent::Client& job, const agent::JobPlace& place);

}  // namespace wheelmill::run
