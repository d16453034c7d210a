// A compiler's processes and the memory that they use, as /proc tells it.
#pragma once

#include <cstdint>
#include <vector>

namespace wheelmill::compile {

// A process and its descendants. Where /proc does not list them, the process alone.
std::vector<int> process_tree(int process);
uint64_t resident_bytes(const std::vector<int>& processes);

}  // namespace wheelmill::compile
