// The layout and the file format of the cache directory.
//
// Many processes share the directory, and any of them may be killed at any time. So there is no index, each
// file is written atomically, and each file has a checksum that is verified when the file is read.
//
//   v1/SECTION/AB/KEY  A checksum of the key and the rest of the file, as 64 hexadecimal digits. Then the
//                      value, compressed with zstd. The modification time is the time of the last use.
//   v1/locks/KEY       Locked by the launcher that is making the value for KEY.
//   v1/trimmed         Written each time that a launcher applies the size limit.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "compile/storage/storage.hpp"

namespace wheelmill::compile {

inline constexpr std::array<std::string_view, 4> section_names{"entries", "phases", "sources", "notes"};

// `objects` is the cache directory.
std::string path_in_cache(const std::string& objects, std::string_view name);
std::string stored_path(const std::string& objects, Section section, const std::string& key);
std::string lock_path(const std::string& objects, const std::string& key);

// Returns the contents of the file that stores a value.
Result<std::string> pack(std::string_view key, std::string_view value);
// Whether a file's contents are undamaged, and were stored under this key.
bool is_intact(std::string_view key, std::string_view stored);
// The reverse of `pack`. Returns nothing if the contents are damaged.
std::optional<std::string> unpack(std::string_view key, std::string_view stored);

struct StoredFile {
  Section section = Section::entries;
  std::string key;  // Empty for a file that is being written, or whose writer was killed.
  std::string path;
  FileInfo info;
};

// Lists the cache, with the most recently used file first. Files may be added and removed meanwhile.
Result<std::vector<StoredFile>> stored_files(const std::string& objects);
bool is_key(std::string_view text);
bool is_older_than(const StoredFile& file, std::optional<int64_t> seconds);

}  // namespace wheelmill::compile
