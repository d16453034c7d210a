// Finds a compiler's processes in /proc, and measures their memory.
//
// A compiler driver does its work in child processes, so the memory of the whole tree is what counts.
#pragma once

#include <cstdint>
#include <vector>

namespace wheelmill::compile {

// Returns the process and its descendants. If /proc does not list children, returns only the process.
std::vector<int> process_tree(int process);
// Whether a signal, such as the one that Ctrl-Z sends, has stopped the process.
bool is_stopped(int process);
uint64_t resident_bytes(const std::vector<int>& processes);

}  // namespace wheelmill::compile
