// SHA-256 digests for cache keys.
//
// A key is made of many parts, which must not run together. It also covers compilers of hundreds of
// megabytes, which would be too slow to read for every compile, so the digests of such files are cached.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/system.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::compile {

class Hasher {
 public:
  // Each part is hashed with its length, so ("ab", "c") and ("a", "bc") differ.
  Hasher& add(std::string_view part);
  Hasher& add_all(const Strings& parts);
  // Returns 64 hexadecimal digits.
  std::string digest() const { return sha_.hex(); }

 private:
  hash::Sha256 sha_;
};

inline constexpr size_t digest_size = 2 * hash::sha256_bytes;

int64_t now_ns();
// File times are coarse. A file that changed less than this long ago can change again and keep the same
// times.
inline constexpr int64_t time_resolution_ns = 2'000'000'000;

// Whether any later change to the file will change this identity, and no other file can have it.
bool identifies_contents(const FileIdentity& identity);
std::string identity_text(const FileIdentity& identity);
// Returns a digest of the identity. Where that could be the same for two files, it covers a sample of the
// contents too.
Result<std::string> fingerprint(const std::string& path, const FileIdentity& identity);

// The directory `digest_cache` maps the digest of some files' identities to the digest of their contents. It
// may forget an item at any time. `recall_digest` returns an empty string for an unknown name.
std::string recall_digest(const std::string& digest_cache, const std::string& name);
void remember_digest(const std::string& digest_cache, const std::string& name, const std::string& digest);

// Returns the SHA-256 digest of a large file that rarely changes. The digest is cached in the directory
// `digest_cache`, unless that is empty.
Result<std::string> cached_file_digest(const std::string& path, const std::string& digest_cache);

}  // namespace wheelmill::compile
