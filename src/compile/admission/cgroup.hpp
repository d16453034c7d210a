// The limits that control groups put on this process. In a container or a Slurm job they can be far below
// what the machine has.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wheelmill::compile {

// Both return the tightest limit of the cgroups in `membership`, which is the text of /proc/self/cgroup, and
// of the cgroups above them. `root` is where cgroups are mounted.
std::optional<uint64_t> cgroup_memory_limit(std::string_view membership, const std::string& root);
// A quota of a fraction of a CPU is rounded up.
std::optional<uint64_t> cgroup_cpu_limit(std::string_view membership, const std::string& root);

}  // namespace wheelmill::compile
