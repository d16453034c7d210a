// The limits that control groups put on this process. In a container or a Slurm job they can be far below
// what the machine has.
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
// How many compiles can run at once, given this process's CPU affinity and its cgroups' CPU quota.
int cpu_limit();
// Fills in the CPU limit if the user set none, and applies `memory_limit`.
Options fit_to_machine(Options options);

// Both return the tightest limit of the cgroups in `membership`, which is the text of /proc/self/cgroup, and
// of the cgroups above them. `root` is where cgroups are mounted.
std::optional<uint64_t> cgroup_memory_limit(std::string_view membership, const std::string& root);
// A quota of a fraction of a CPU is rounded up.
std::optional<uint64_t> cgroup_cpu_limit(std::string_view membership, const std::string& root);

}  // namespace wheelmill::compile
