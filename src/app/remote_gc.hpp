// Runs `cache gc` on the SSH hosts and Slurm nodes that jobs and workers have used.
#pragma once

#include "app/gc.hpp"

namespace wheelmill::app {

// Returns lines that say what was removed on each machine, or why a machine was skipped.
Result<std::string> collect_remote_garbage(const Settings& settings, const GarbageLimits& limits);

}  // namespace wheelmill::app
