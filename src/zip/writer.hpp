// Writes a zip from members of another zip, from files and from short texts.
//
// It never seeks, so the output can be streamed to a client. It uses zip64 only when the sizes or counts
// require it.
#pragma once

#include <string>
#include <string_view>

#include "zip/zip.hpp"

namespace wheelmill::zip {

class ZipWriter {
 public:
  explicit ZipWriter(Sink sink) : sink_(std::move(sink)) {}
  explicit ZipWriter(int file) : sink_([file](std::string_view bytes) { return write_all(file, bytes); }) {}

  // Copies the compressed bytes unchanged.
  Result<> copy(const Zip& from, const Member& member, std::string name);
  // Compresses `text`. `member` gives the name, time and mode.
  Result<> add(Member member, std::string_view text);
  // Stores a file without compression. `member` gives the name, time, mode and size.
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
