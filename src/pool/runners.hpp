// Turns the values of --compile-on into the runners that provide workers.
#pragma once

#include <vector>

#include "backend/runners.hpp"

namespace wheelmill::pool {

// Each choice is a configured runner's label, "slurm", "slurm:PARTITION" or "ssh:HOST". A runner that is
// named twice counts once. "none" drops the choices before it, such as those that `rerun` takes from the
// first run.
Result<std::vector<backend::Runner>> choose_runners(const Strings& choices,
                                                    const backend::RunnersByLabel& configured);

}  // namespace wheelmill::pool
