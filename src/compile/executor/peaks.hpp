// Estimates how much memory a task will need, from the measured peaks of earlier tasks.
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
void record_peak(LocalStorage& storage, const Task& task, uint64_t bytes);

}  // namespace wheelmill::compile
