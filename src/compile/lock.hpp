// A lock on a file name. The kernel frees it when its holder dies, in whatever namespace that runs.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace wheelmill::compile {

// The file exists only while the lock is held, or after its holder was killed.
class FileLock {
 public:
  // Sleeps until the lock is free.
  static Result<FileLock> take(const std::string& path);
  // Nothing when another holds it.
  static Result<std::optional<FileLock>> try_take(const std::string& path);
  // Whether anyone holds it at this moment. It makes no file.
  static bool is_held(const std::string& path);

  FileLock(FileLock&&) = default;
  FileLock& operator=(FileLock&& other) noexcept;
  ~FileLock();

 private:
  FileLock(std::string path, Fd file) : path_(std::move(path)), file_(std::move(file)) {}
  static Result<std::optional<FileLock>> lock(const std::string& path, int operation);

  std::string path_;
  Fd file_;
};

}  // namespace wheelmill::compile
