// A directory for a compile's intermediate files. One that a killed launcher left is removed by the next.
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
  // Tools may cut their output short without a word when the disk fills.
  Result<> check_room() const;

 private:
  Scratch(std::string path, DirectoryLock lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string path_;
  DirectoryLock lock_;
};

}  // namespace wheelmill::compile
