// Finds how many CPUs and how much memory compiles may use.
//
// In a container or a Slurm job, control groups (cgroups) can allow far less than the machine has.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "compile/options.hpp"

namespace wheelmill::compile {

// The memory that compiles may use. It is `wanted`, unless that is 0 or more than 90% of what the machine and
// this process's cgroups allow. Call this outside a sandbox, because a sandbox may hide the cgroups.
uint64_t memory_limit(uint64_t wanted = 0);
// How many compiles can run at once, given this process's CPU affinity, its cgroups' CPU quota and Slurm.
int cpu_limit();
// Fills in the CPU limit if the user set none, and applies `memory_limit` and Slurm's limit on memory.
Options fit_to_machine(Options options);

// These two return the lowest limit of the cgroups in `membership` and of their ancestors. `membership` is
// the text of /proc/self/cgroup, and `root` is where cgroups are mounted.
std::optional<uint64_t> cgroup_memory_limit(std::string_view membership, const std::string& root);
// A quota of a fraction of a CPU is rounded up.
std::optional<uint64_t> cgroup_cpu_limit(std::string_view membership, const std::string& root);

}  // namespace wheelmill::compile
