// The outer agent: builds a job's isolation on its machine, starts the inner agent, and cleans up after it.
#pragma once

#include "base/error.hpp"

namespace wheelmill::agent {

// Speaks to the engine on standard input and output. Returns once no process or file of the job is left,
// even when the engine was killed.
Result<int> run_outer_agent();

}  // namespace wheelmill::agent
