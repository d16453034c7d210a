// Estimates how much memory and time a task will need, from the measurements of earlier tasks.
//
// A peak is read and written for every task, and is worth little on another machine. So peaks are kept only
// in the local cache directory, whichever Storage holds the objects.
#pragma once

#include <cstdint>

#include "compile/executor/task.hpp"
#include "compile/storage/local_storage.hpp"

namespace wheelmill::compile {

// Returns the first of these that is known: the last peak for the same file plus 10%, the largest peak in the
// file's directory plus 25%, or the task's default.
uint64_t expected_peak(LocalStorage& storage, const Task& task);
bool has_own_peak(LocalStorage& storage, const Task& task);
void record_peak(LocalStorage& storage, const Task& task, uint64_t bytes);

// The CPU time of the task's last run, in milliseconds.
std::optional<uint64_t> last_duration(LocalStorage& storage, const Task& task);
void record_duration(LocalStorage& storage, const Task& task, uint64_t milliseconds);

}  // namespace wheelmill::compile
