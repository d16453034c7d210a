// SHA-256, of a sequence of parts and of files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::compile {

class Hasher {
 public:
  // Each part is hashed with its length, so ("ab", "c") and ("a", "bc") differ.
  Hasher& add(std::string_view part);
  Hasher& add_all(const Strings& parts);
  // 64 hexadecimal digits.
  std::string digest() const { return sha_.hex(); }

 private:
  hash::Sha256 sha_;
};

inline constexpr size_t digest_size = 2 * size_t{SHA256_DIGEST_LENGTH};

// What tells one state of a file from another without reading it. A program can set the modification time,
// but not the change time.
struct FileIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  uint64_t links = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;

  bool operator==(const FileIdentity&) const = default;
};

// Follows links.
std::optional<FileIdentity> file_identity(const std::string& path);
int64_t now_ns();
// File times are coarse: a file changed less than this long ago can change again and keep them.
inline constexpr int64_t time_resolution_ns = 2'000'000'000;

// The digest of a large file that rarely changes, remembered in the directory `memory` (none if empty).
Result<std::string> remembered_digest(const std::string& path, const std::string& digest_cache);

}  // namespace wheelmill::compile
