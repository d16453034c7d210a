// A lock that marks a directory as in use, also for other machines that share the file system.
//
// On NFS and Lustre, `flock` on a directory works only within one machine. So the lock is on a file called
// `lock` inside the directory. The kernel releases the lock when its holder dies.
#pragma once

#include <functional>
#include <string>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/lock.hpp"

namespace wheelmill {

class DirectoryLock {
 public:
  DirectoryLock() = default;

  // Waits while another process holds the exclusive lock. If it has to wait, it calls `on_wait` first.
  static Result<DirectoryLock> shared(const std::string& directory,
                                      const std::function<void()>& on_wait = {});
  // Waits until nobody else holds the lock.
  static Result<DirectoryLock> exclusive(const std::string& directory);
  // Fails at once if anybody else holds the lock.
  static Result<DirectoryLock> try_exclusive(const std::string& directory);
  // Whether somebody holds the exclusive lock now. Creates no file.
  static bool is_held_exclusively(const std::string& directory);

  bool is_held() const { return static_cast<bool>(file_); }
  void release() { file_.close(); }
  // Removes the directory and releases the lock. Use this instead of `remove_tree`, because NFS cannot remove
  // a directory while a file in it is open.
  Result<> remove_directory();

 private:
  DirectoryLock(std::string directory, Fd file) : directory_(std::move(directory)), file_(std::move(file)) {}
  static Result<DirectoryLock> take(const std::string& directory, const LockRequest& request);

  std::string directory_;
  Fd file_;
};

}  // namespace wheelmill
