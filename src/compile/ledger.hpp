// Admission: no more compiles run on a machine than it has CPUs, whichever jobs start them.
//
// The ledger is a folder with a lock for each CPU. Compiles queue on one more lock, and only the one at the
// head of the queue looks for a free CPU. Whoever holds a CPU must not wait for anything else.
#pragma once

#include <string>

#include "base/error.hpp"
#include "compile/lock.hpp"

namespace wheelmill::compile {

// Waits for a CPU, which is the caller's for as long as it keeps the lock.
Result<FileLock> admit(const std::string& ledger, int cpus);

}  // namespace wheelmill::compile
