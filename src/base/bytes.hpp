// Fields of binary formats, read without trusting the data's own sizes.
#pragma once

#include <cstdint>
#include <string_view>

namespace wheelmill {

// Whether `size` bytes at `offset` lie within `total`. No sum is made, so none overflows.
constexpr bool lies_within(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

// An unsigned number of `width` bytes; 0 where it would reach past the end.
constexpr uint64_t number_at(std::string_view bytes, uint64_t offset, size_t width, bool big_endian = false) {
  if (!lies_within(offset, width, bytes.size())) return 0;
  const char* first = bytes.data() + offset;
  uint64_t number = 0;
  for (size_t i = 0; i < width; ++i) {
    number = number << 8 | static_cast<uint8_t>(first[big_endian ? i : width - 1 - i]);
  }
  return number;
}

// Up to `size` bytes at `offset`.
constexpr std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  return offset > bytes.size() ? std::string_view() : bytes.substr(offset, size);
}

}  // namespace wheelmill
