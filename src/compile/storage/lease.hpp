// A file lock that its holder loses when it is suspended, so that Ctrl-Z on one build does not hang other
// builds.
//
// The holder keeps renewing the file's modification time. A waiter that sees no change for three seconds
// removes the file and locks a new one. So two processes can hold the lease after one is resumed. Use it only
// where that costs no more than duplicate work.
#pragma once

#include <optional>
#include <string>
#include <thread>

#include "base/file_lock.hpp"

namespace wheelmill::compile {

class Lease {
 public:
  // Sleeps until the lease is free, or its holder is suspended.
  static Result<Lease> take(const std::string& path);
  // Returns nothing when another process holds the lease.
  static Result<std::optional<Lease>> try_take(const std::string& path);

  Lease(Lease&&) = default;
  Lease& operator=(Lease&&) = delete;

 private:
  explicit Lease(FileLock lock);

  FileLock lock_;
  std::jthread heartbeat_;  // Declared last, so that the thread ends before the file is closed.
};

}  // namespace wheelmill::compile
