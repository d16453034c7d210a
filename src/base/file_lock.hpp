// An exclusive lock between processes, identified by a file name.
//
// The kernel releases the lock when its holder dies. Unlike a file that stores a process id, this also works
// when the holder runs in another namespace, such as a sandbox or a container.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace wheelmill {

// The file exists only while the lock is held, or after its holder was killed.
class FileLock {
 public:
  // Sleeps until the lock is free. Calls `on_interrupt` whenever a signal interrupts the sleep.
  static Result<FileLock> take(const std::string& path, const std::function<void()>& on_interrupt = {});
  // Returns nothing if somebody else holds the lock.
  static Result<std::optional<FileLock>> try_take(const std::string& path);
  // Whether somebody holds the lock now. Does not create the file.
  static bool is_held(const std::string& path);

  FileLock(FileLock&&) = default;
  FileLock& operator=(FileLock&& other) noexcept;
  ~FileLock();

  int descriptor() const { return file_.get(); }

 private:
  FileLock(std::string path, Fd file) : path_(std::move(path)), file_(std::move(file)) {}

  std::string path_;
  Fd file_;
};

}  // namespace wheelmill
