// A folder for a compile's intermediate files. One that a killed launcher left is removed by the next.
#pragma once

#include <string>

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
  Scratch(std::string path, Fd held) : path_(std::move(path)), held_(std::move(held)) {}

  std::string path_;
  Fd held_;
};

}  // namespace wheelmill::compile
