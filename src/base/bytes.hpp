// Reads the fields of binary formats such as zip and ELF.
//
// A damaged file can state any offset or size, so these functions check the bounds themselves.
#pragma once

#include <cstdint>
#include <string_view>

namespace wheelmill {

// Whether `size` bytes at `offset` fit in `total` bytes. It does not add the two, so it cannot overflow.
constexpr bool lies_within(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

// Reads an unsigned number of `width` bytes. Returns 0 if the number would reach past the end.
constexpr uint64_t number_at(std::string_view bytes, uint64_t offset, size_t width, bool big_endian = false) {
  if (!lies_within(offset, width, bytes.size())) return 0;
  const char* first = bytes.data() + offset;
  uint64_t number = 0;
  for (size_t i = 0; i < width; ++i) {
    number = number << 8 | static_cast<uint8_t>(first[big_endian ? i : width - 1 - i]);
  }
  return number;
}

// Returns up to `size` bytes at `offset`. Unlike `substr`, it accepts an offset past the end.
constexpr std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  return offset > bytes.size() ? std::string_view() : bytes.substr(offset, size);
}

}  // namespace wheelmill
