// Writes a zip from members of another, from files and from small texts. It uses zip64 where it must.
#pragma once

#include <string>
#include <string_view>

#include "zip/zip.hpp"

namespace wheelmill::zip {

class ZipWriter {
 public:
  explicit ZipWriter(Sink sink) : sink_(std::move(sink)) {}
  explicit ZipWriter(int file) : sink_([file](std::string_view bytes) { return write_all(file, bytes); }) {}

  // Copies the packed bytes as they are.
  Result<> copy(const Zip& from, const Member& member, std::string name);
  // The name, time and mode are `member`'s.
  Result<> add(Member member, std::string_view text);
  // Without compression. The size is `member`'s too.
  Result<> store(Member member, int file);
  Result<> finish();

 private:
  Result<> write(std::string_view bytes);
  Result<> start_member(const Member& member);

  Sink sink_;
  uint64_t offset_ = 0;
  uint64_t count_ = 0;
  std::string directory_;
};

}  // namespace wheelmill::zip
