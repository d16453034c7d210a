// The cache: a directory of files that are written atomically and verified when read.
//
//   v1/SHELF/AB/KEY   64 hexadecimal digits that hash the key and the rest; then a value, encoded by
//                     base/codec.hpp and compressed by zstd. Its modification time is its last use.
//   v1/locks/KEY      Held by whoever is making KEY.
//   v1/trimmed        Written when a launcher last held the cache to its size.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/codec.hpp"
#include "base/files.hpp"

namespace wheelmill::compile {

enum class Shelf {
  entries,  // An Entry for each whole compile.
  phases,   // An Entry for each run of cicc or ptxas.
  sources,  // The history of each source file.
  notes,    // Memory peaks and origins.
};
inline constexpr std::array<std::string_view, 4> shelf_names{"entries", "phases", "sources", "notes"};

// What a successful compile made.
struct Entry {
  std::string object;
  std::string output;
  std::string error;
  // The files that those two texts name, by their place in the key's list, as that compile spelled them.
  std::map<uint64_t, std::string> named_files;
  uint64_t milliseconds = 0;
  // The source's absolute path, where nvcc has hashed that into names.
  std::string origin;

  bool operator==(const Entry&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.object, self.output, self.error, self.named_files, self.milliseconds, self.origin);
  }
};

std::string path_in_cache(const std::string& objects, std::string_view name);
std::string stored_path(const std::string& objects, Shelf shelf, const std::string& key);
std::string lock_path(const std::string& objects, const std::string& key);

// Whether these are the bytes of a file that was stored under the key.
bool is_intact(std::string_view key, std::string_view stored);
// The encoded value in such a file. Nothing when it is damaged.
std::optional<std::string> unpack(std::string_view key, std::string_view stored);
std::optional<std::string> load_encoded(const std::string& objects, Shelf shelf, const std::string& key);
Result<> store_encoded(const std::string& objects, Shelf shelf, const std::string& key,
                       std::string_view encoded);

// Nothing when it is absent or damaged. It counts as a use.
template <class T>
std::optional<T> load(const std::string& objects, Shelf shelf, const std::string& key) {
  const auto encoded = load_encoded(objects, shelf, key);
  return encoded ? codec::decode<T>(*encoded) : std::nullopt;
}

template <class T>
Result<> store(const std::string& objects, Shelf shelf, const std::string& key, const T& value) {
  return store_encoded(objects, shelf, key, codec::encode(value));
}

struct StoredFile {
  Shelf shelf = Shelf::entries;
  std::string key;  // Empty for a file that is being written, or was left by a writer that was killed.
  std::string path;
  FileInfo info;
};

// The most recently used first. Files may come and go meanwhile.
Result<std::vector<StoredFile>> stored_files(const std::string& objects);
bool is_key(std::string_view text);
bool is_older_than(const StoredFile& file, std::optional<int64_t> seconds);

}  // namespace wheelmill::compile
