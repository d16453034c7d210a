// Rehearses a Windows job: inside a sandbox, the agent of Windows takes the inner agent's place, under wine.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// Makes the job a Windows of its own, and returns the command that starts the agent in it. `place` is the
// sandbox's.
Result<Command> prepare_wine(const JobPlace& place);

}  // namespace wheelmill::agent
