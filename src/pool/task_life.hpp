// Takes one task from a launcher through the queue, to a worker or back to the launcher.
#pragma once

#include "compile/workers/message_stream.hpp"
#include "pool/state.hpp"

namespace wheelmill::pool {

// Returns when the task has ended, its launcher is gone, or `stop` fires.
void serve_task(PoolState& pool, compile::MessageStream& launcher, const std::stop_token& stop);

}  // namespace wheelmill::pool
