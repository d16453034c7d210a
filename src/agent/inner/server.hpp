// The inner agent. It runs inside the job's sandbox or container and serves the engine's requests there, so
// the engine needs no access to the job's files or processes.
#pragma once

#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

using WorkerHandler = std::function<Result<std::string>(std::string_view request, Channel& channel)>;

// Serves each request on its own thread until the engine disconnects. Returns the agent's exit status.
int serve(Connection& connection, const WorkerHandler& worker = {});

// Calls `end` on a separate thread when no Heartbeat has arrived for `seconds`.
void after_silence(int seconds, std::function<void()> end);

}  // namespace wheelmill::agent
