// Reads a stretch of a file, deflated or not, at any offset and in bounded memory.
//
// A library's tables are found through headers at its end, and lie at its start. So that it need not be
// unpacked to a disk, the first pass keeps copies of the inflater's state, and going back resumes from the
// nearest. Reading a few tables after a whole pass then costs a few percent more.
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
  uint64_t offset = 0;  // In the file.
  uint64_t packed_size = 0;
  uint64_t size = 0;
  bool deflated = false;
  std::optional<uint32_t> crc;
};

// Exactly `size` bytes of a file.
Result<std::string> read_at(int file, uint64_t offset, size_t size);

class Reader {
 public:
  static constexpr size_t max_peek = size_t{512} << 10;
  // Sees each byte once, in order. Only for an extent with a CRC, since others are not read whole.
  using Observer = std::function<void(std::string_view)>;

  Reader(int file, const Extent& extent, std::stop_token stop = {}, Observer observer = {});
  ~Reader();

  uint64_t size() const { return extent_.size; }
  // At least `count` bytes from `offset`, or all that are left; often more. Valid until the next call.
  Result<std::string_view> peek(uint64_t offset, size_t count);
  // Exactly these bytes.
  Result<std::string> read(uint64_t offset, uint64_t count);
  // Gives all the bytes to `sink`, piece by piece.
  Result<> pour(const Sink& sink);
  // Reads what has not been read, and checks the size and the CRC.
  Result<> finish();

 private:
  struct Inflater;

  void jump_towards(uint64_t offset);
  Result<> fill();
  Result<size_t> inflate_into(char* output, size_t room);

  int file_;
  Extent extent_;
  std::stop_token stop_;
  Observer observer_;

  size_t capacity_;
  size_t input_capacity_;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would zero it for each member.
  std::unique_ptr<char[]> buffer_;
  uint64_t start_ = 0;  // The buffer holds the bytes from here to `end_`; packed input follows it.
  uint64_t end_ = 0;
  uint64_t seen_ = 0;  // How far the CRC has come.
  uint32_t crc_ = 0;

  std::unique_ptr<Inflater> inflater_;
  std::vector<std::unique_ptr<Inflater>> checkpoints_;
};

}  // namespace wheelmill::zip
