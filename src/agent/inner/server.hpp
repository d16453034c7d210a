// The inner agent: serves the engine's requests from inside a job.
#pragma once

#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Serves each request on a thread of its own, and returns when the engine hangs up.
// Returns the agent's exit status.
int serve(Connection& connection);

// Calls `end`, on a thread of its own, once no Heartbeat has come for so long.
void after_silence(int seconds, std::function<void()> end);

}  // namespace wheelmill::agent
