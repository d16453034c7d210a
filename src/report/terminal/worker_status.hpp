// Describes what the workers of --compile-on are doing, for the live view and for the progress line of
// `exec`.
#pragma once

#include "store/runs/events.hpp"

namespace wheelmill::report {

// "40 of 384 done, 128 on workers, 8 local, 208 queued".
std::string describe_phases(const store::WorkerLoad& load);
// "8 with 128 CPUs, 3 waiting for Slurm job 17 (Resources)".
std::string describe_workers(const store::WorkerLoad& load);

}  // namespace wheelmill::report
