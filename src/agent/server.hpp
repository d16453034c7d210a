// The inner agent: serves the engine's requests from inside a job.
#pragma once

#include "agent/stream.hpp"

namespace wheelmill::agent {

// Serves each request on a thread of its own, and returns when the engine hangs up.
// Returns the agent's exit status.
int serve(Connection& connection);

// Ends this process once no Heartbeat has come for so long.
void end_after_silence(int seconds);

}  // namespace wheelmill::agent
