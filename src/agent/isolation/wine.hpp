// Runs a Windows job on Linux. Inside a sandbox, the Windows agent runs under wine as the inner agent.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// Creates a wine prefix for the job, and returns the command that starts the Windows agent in it. `place`
// describes the surrounding sandbox.
Result<Command> prepare_wine(const JobPlace& place);

}  // namespace wheelmill::agent
