// What actions/cache and its kin keep from run to run. Format 1:
//
//   1/REPOSITORY/entries/NAME/entry.json   Its ref, key, version and time of creation.
//   1/REPOSITORY/entries/NAME/archive      As the job made it. Its modification time is its last use.
//   1/REPOSITORY/staging/                  Entries on their way in or out.
//
// REPOSITORY is a hash of the repository's name, and NAME one of the ref, key and version. An entry appears
// and goes by one rename of its directory, so processes need no lock, and the first to save a key wins.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/files.hpp"

namespace wheelmill::store {

// What a job's `cache-mode` permits. No mode permits both.
bool may_restore(std::string_view cache_mode);
bool may_save(std::string_view cache_mode);

// GitHub's rules for a key and its restore-keys.
Result<> check_cache_keys(const Strings& keys);

struct Cache {
  std::string key;
  std::string archive;
  uint64_t size = 0;
};

// A `version` stands for the cached paths and their compression; a key matches only within it.
class Caches {
 public:
  // `refs` are the run's ref, under which it saves, and then those whose caches it may also restore.
  Caches(std::string directory, std::string repository, Strings refs, uint64_t limit = uint64_t{10} << 30);

  // Tries each ref, and in it each key: the key itself, then the newest that starts with it. A match
  // counts as used.
  Result<std::optional<Cache>> find(const Strings& keys, const std::string& version);
  // Whether the run's own ref has this very entry, which cannot be replaced.
  bool holds(const std::string& key, const std::string& version) const;

  // A directory in which to write an archive.
  Result<TemporaryDirectory> stage();
  // Takes an archive from such a directory, then evicts the least recently used entries down to the limit.
  // False when the entry is there already.
  Result<bool> add(const std::string& key, const std::string& version, const std::string& archive);

 private:
  std::string place(std::string_view part) const;
  std::string entry_directory(const std::string& key, const std::string& version) const;
  Result<> evict();

  std::string directory_;
  std::string repository_;
  Strings refs_;
  uint64_t limit_;
};

}  // namespace wheelmill::store
