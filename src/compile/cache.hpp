// The object cache: a folder of entries that are written atomically and verified when read.
//
//   v1/entries/AB/KEY   64 hexadecimal digits that hash the key and the rest; then the Entry, encoded by
//                       base/codec.hpp and compressed by zstd. Its modification time is its last use.
//   v1/locks/KEY        Held by whoever is compiling KEY.
//   v1/trimmed          Written when a launcher last held the cache to its size.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "base/error.hpp"

namespace wheelmill::compile {

// What a successful compile made.
struct Entry {
  std::string object;
  std::string output;
  std::string error;
  // The files that those two texts name, by their place in the key's list, as that compile spelled them.
  std::map<uint64_t, std::string> named_files;
  uint64_t milliseconds = 0;

  bool operator==(const Entry&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.object, self.output, self.error, self.named_files, self.milliseconds);
  }
};

// Nothing when the entry is absent or damaged.
std::optional<Entry> load_entry(const std::string& objects, const std::string& key);
Result<> store_entry(const std::string& objects, const std::string& key, const Entry& entry);
std::string entry_path(const std::string& objects, const std::string& key);
std::string lock_path(const std::string& objects, const std::string& key);
// Evicts, unless someone did in the last minute: that lists the whole cache.
Result<> trim_now_and_then(const std::string& objects, uint64_t max_bytes);

}  // namespace wheelmill::compile
