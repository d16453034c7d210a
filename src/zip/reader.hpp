// Gives random access to a range of a file, which may be compressed, and uses a bounded amount of memory.
//
// In a shared library, headers at the end point to tables at the start. To avoid unpacking the library to
// disk, the first pass saves checkpoints of the decompressor's state. A backward seek resumes from the
// nearest checkpoint. Reading a few tables after a full pass then adds only a few percent to the time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/sink.hpp"

namespace wheelmill::zip {

struct Extent {
  uint64_t offset = 0;  // From the start of the file.
  uint64_t packed_size = 0;
  uint64_t size = 0;
  bool deflated = false;
  std::optional<uint32_t> crc;
};

// Reads exactly `size` bytes of a file, or fails.
Result<std::string> read_at(int file, uint64_t offset, size_t size);

class Reader {
 public:
  static constexpr size_t max_peek = size_t{512} << 10;
  // Receives all the data, in pieces and in order. It works only for an extent with a CRC, because the reader
  // skips parts of other extents.
  using Observer = std::function<void(std::string_view)>;

  Reader(int file, const Extent& extent, std::stop_token stop = {}, Observer observer = {});
  ~Reader();

  uint64_t size() const { return extent_.size; }
  // Returns at least `count` bytes from `offset`, or all remaining bytes if there are fewer. It often returns
  // more. The view is valid until the next call.
  Result<std::string_view> peek(uint64_t offset, size_t count);
  // Reads exactly `count` bytes, or fails.
  Result<std::string> read(uint64_t offset, uint64_t count);
  // Sends all the bytes to `sink`, piece by piece.
  Result<> stream_to(const Sink& sink);
  // Reads any remaining bytes, and checks the size and the CRC.
  Result<> finish();

 private:
  struct Inflater;

  void jump_towards(uint64_t offset);
  Result<> fill();
  Result<size_t> inflate_into(char* output, size_t space);

  int file_;
  Extent extent_;
  std::stop_token stop_;
  Observer observer_;

  size_t capacity_;
  size_t input_capacity_;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would zero it for each member.
  std::unique_ptr<char[]> buffer_;
  // The buffer holds the bytes from `start_` to `end_`. Its last `input_capacity_` bytes hold compressed
  // input.
  uint64_t start_ = 0;
  uint64_t end_ = 0;
  uint64_t seen_ = 0;  // The CRC covers the bytes before this offset.
  uint32_t crc_ = 0;

  std::unique_ptr<Inflater> inflater_;
  std::vector<std::unique_ptr<Inflater>> checkpoints_;
};

}  // namespace wheelmill::zip
