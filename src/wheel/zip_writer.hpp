// Writes a zip from members of another, and from small texts. It uses zip64 where it must.
#pragma once

#include <string>
#include <string_view>

#include "wheel/zip.hpp"

namespace wheelmill::wheel {

class ZipWriter {
 public:
  explicit ZipWriter(int file) : file_(file) {}

  // Copies the packed bytes as they are.
  Result<> copy(const Zip& from, const Member& member, std::string name);
  // The name, time and mode are `member`'s.
  Result<> add(Member member, std::string_view text);
  Result<> finish();

 private:
  Result<> write(std::string_view bytes);
  Result<> start_member(const Member& member);

  int file_;
  uint64_t offset_ = 0;
  uint64_t count_ = 0;
  std::string directory_;
};

}  // namespace wheelmill::wheel
