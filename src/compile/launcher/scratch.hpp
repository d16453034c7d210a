// A temporary directory for a compile's intermediate files.
//
// A launcher that is killed cannot clean up. So each launcher locks its own directory, and removes the
// unlocked ones that it finds.
#pragma once

#include <string>

#include "base/directory_lock.hpp"
#include "base/files.hpp"

namespace wheelmill::compile {

class Scratch {
 public:
  static Result<Scratch> create(const std::string& parent);

  Scratch(Scratch&&) = default;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  const std::string& path() const { return path_; }
  // Fails if the disk is nearly full. On a full disk, tools may truncate their output and report no error.
  Result<> check_free_space() const;

 private:
  Scratch(std::string path, DirectoryLock lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string path_;
  DirectoryLock lock_;
};

// Whether `parent` is nearly full, while it already has a compile's directory for each CPU.
bool is_short_of_space(const std::string& parent, int cpus);

}  // namespace wheelmill::compile
