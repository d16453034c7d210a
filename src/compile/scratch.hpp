// A folder for a compile's intermediate files. One that a killed launcher left is removed by the next.
#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"
#include "compile/lock.hpp"

namespace wheelmill::compile {

class Scratch {
 public:
  static Result<Scratch> create(const std::string& parent);

  Scratch(Scratch&& other) noexcept : path_(std::exchange(other.path_, {})), lock_(std::move(other.lock_)) {}
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  const std::string& path() const { return path_; }
  // Tools may cut their output short without a word when the disk fills.
  Result<> check_room() const;

 private:
  Scratch(std::string path, std::optional<FileLock> lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string path_;
  std::optional<FileLock> lock_;
};

}  // namespace wheelmill::compile
