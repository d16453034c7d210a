// Advisory locks on open files. This is the only code that calls `flock`.
//
// The kernel releases such a lock when the descriptor is closed, so a killed process leaves no stale lock.
// FileLock and DirectoryLock build on these functions.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace wheelmill {

enum class LockMode : uint8_t { shared, exclusive };

// Returns false at once if another holder has a conflicting lock. `name` is for error messages.
Result<bool> try_to_lock(const Fd& file, LockMode mode, const std::string& name);
// Waits until no other holder has a conflicting lock.
Result<> wait_for_lock(const Fd& file, LockMode mode, const std::string& name);

struct LockRequest {
  LockMode mode = LockMode::exclusive;
  bool wait = true;                    // If false, a conflicting lock gives an error of the kind `in_use`.
  std::function<void()> on_interrupt;  // Called whenever a signal interrupts the wait.
};

// Opens or creates a file and locks it. A holder may remove the file before it releases the lock.
Result<Fd> open_and_lock(const std::string& path, const LockRequest& request);
// Whether somebody holds an exclusive lock on the file now. Does not create the file.
bool is_locked_exclusively(const std::string& path);
// Whether `path` still refers to the open file, which is false after the file was removed or replaced.
bool refers_to(const std::string& path, const Fd& file);

}  // namespace wheelmill
