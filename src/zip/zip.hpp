// A zip's directory, zip64's too. An archive library will not do here: members are read by several threads
// and at any offset, and are copied without being packed again.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "zip/reader.hpp"

namespace wheelmill::zip {

enum ZipSignature : uint32_t {
  zip_local_header = 0x04034b50,
  zip_directory_entry = 0x02014b50,
  zip_end = 0x06054b50,
  zip64_end = 0x06064b50,
  zip64_locator = 0x07064b50,
};
// In a field of 32 bits, says that zip64's extra field has the value.
inline constexpr uint64_t zip64_marker = 0xffffffff;

struct Member {
  std::string name;
  uint64_t size = 0;
  uint64_t packed_size = 0;
  uint64_t header_offset = 0;
  uint64_t limit = 0;  // Where the next member or the directory starts.
  uint32_t crc = 0;
  uint32_t modified = 0;    // MS-DOS's time and date.
  uint32_t attributes = 0;  // With the file's mode.
  uint16_t made_by = 0;
  bool deflated = false;
  bool utf8 = false;

  bool is_directory() const { return name.ends_with('/'); }
};

struct Zip {
  Fd file;
  uint64_t size = 0;
  std::vector<Member> members;  // In the directory's order.
};

// Refuses what installers refuse or differ on: repeated names, names that leave the directory, encryption.
// Errors call the zip a `kind`.
Result<Zip> read_zip(Fd file, std::string_view kind = "wheel");
const Member* find_member(const Zip& zip, std::string_view name);
// Where a member's data lies.
Result<Extent> locate(const Zip& zip, const Member& member);
// A whole member of at most `limit` bytes.
Result<std::string> read_member(const Zip& zip, const Member& member, uint64_t limit);

}  // namespace wheelmill::zip
