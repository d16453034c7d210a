// How much memory there is, and how much a compiler uses, as Linux tells it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wheelmill::compile {

// The tightest limit of the cgroups in `membership`, which is the text of /proc/self/cgroup, and of those
// above them. `root` is where they are mounted.
std::optional<uint64_t> cgroup_memory_limit(std::string_view membership, const std::string& root);

// A process and its descendants. Where /proc does not list them, the process alone.
std::vector<int> process_tree(int process);
uint64_t resident_bytes(const std::vector<int>& processes);

}  // namespace wheelmill::compile
