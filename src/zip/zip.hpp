// Reads the central directory of a zip or zip64 file, such as a wheel.
//
// A general archive library is not enough here. Several threads read members at once and at any offset, and
// members are copied without being compressed again.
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
// This value in a 32-bit field means that the real value is in the zip64 extra field.
inline constexpr uint64_t zip64_marker = 0xffffffff;

struct Member {
  std::string name;
  uint64_t size = 0;
  uint64_t packed_size = 0;
  uint64_t header_offset = 0;
  uint64_t limit = 0;  // Where the next member or the directory starts.
  uint32_t crc = 0;
  uint32_t modified = 0;    // The time and date, in the MS-DOS format.
  uint32_t attributes = 0;  // Includes the Unix file mode.
  uint16_t made_by = 0;
  bool deflated = false;
  bool utf8 = false;

  bool is_directory() const { return name.ends_with('/'); }
};

struct Zip {
  Fd file;
  uint64_t size = 0;
  std::vector<Member> members;  // In the order of the central directory.
};

// Refuses a zip that installers reject or treat inconsistently: one with duplicate names, with paths that
// point outside the target directory, or with encryption. `kind` is what error messages call the zip.
Result<Zip> read_zip(Fd file, std::string_view kind = "wheel");
const Member* find_member(const Zip& zip, std::string_view name);
// Finds a member's data in the file.
Result<Extent> locate(const Zip& zip, const Member& member);
// Reads a whole member. Fails if it is larger than `limit` bytes.
Result<std::string> read_member(const Zip& zip, const Member& member, uint64_t limit);

}  // namespace wheelmill::zip
