// The outer agent. It isolates a job, starts the inner agent and cleans up afterwards. It is a separate
// process on the job's machine, so that cleanup happens even when the engine is killed or disconnected.
#pragma once

#include "base/error.hpp"

namespace wheelmill::agent {

// Talks to the engine on standard input and output. Returns after the job's processes and files are removed.
Result<int> run_outer_agent();

}  // namespace wheelmill::agent
