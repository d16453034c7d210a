// Stores the archives that actions/cache and similar actions keep between runs. Format 1:
//
//   1/REPOSITORY/entries/NAME/entry.json   The entry's ref, key, version and creation time.
//   1/REPOSITORY/entries/NAME/archive      The job's archive. Its modification time is its last use.
//   1/REPOSITORY/reservations/NAME/        Exists from the start of an upload until its entry is added.
//   1/REPOSITORY/staging/                  Entries that are being added or removed.
//
// REPOSITORY is a hash of the repository's name with its `project_suffix`. NAME is a hash of the ref, key and
// version. An entry is added or removed by one rename of its directory. So processes need no lock, and the
// first to save a key wins.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/files.hpp"
#include "store/rate_limit.hpp"

namespace wheelmill::store {

// What a job's `cache-mode` permits. A job without a `cache-mode` may do both.
bool may_restore(std::string_view cache_mode);
bool may_save(std::string_view cache_mode);

// The `cache-mode` of a job that sets none. GitHub lets only trusted events save for the default branch.
std::string default_cache_mode(std::string_view event, bool is_on_default_branch);

// Checks a key and its restore-keys against GitHub's rules.
Result<> check_cache_keys(const Strings& keys);

struct Cache {
  std::string key;
  std::string archive;
  uint64_t size = 0;
};

// A `version` identifies the cached paths and their compression. A key matches only entries of the same
// version.
class Caches {
 public:
  // The first of `refs` is the run's own ref, under which it saves. The run may also restore from the others.
  Caches(std::string directory, std::string repository, Strings refs, uint64_t limit = uint64_t{10} << 30);

  // Tries each ref in order, and each key within a ref. An exact match wins, and otherwise the newest entry
  // whose key starts with the key. The entry that is found is marked as used.
  Result<std::optional<Cache>> find(const Strings& keys, const std::string& version);
  // Whether the run's own ref already has exactly this entry, or a reservation for it. An entry cannot be
  // replaced.
  bool holds(const std::string& key, const std::string& version) const;
  // Reserves a key for an upload. Returns false if `holds` is true. As on GitHub, an upload that is never
  // finished blocks its key for a day.
  Result<bool> reserve(const std::string& key, const std::string& version);

  // GitHub's limits for a repository. Here each run has its own.
  RateLimit& uploads() { return *uploads_; }
  RateLimit& downloads() { return *downloads_; }

  // Creates a staging directory in which the caller can write an archive.
  Result<TemporaryDirectory> stage();
  // Moves an archive from a staging directory into the cache. Then evicts the least recently used entries
  // until the cache is within its limit. Returns false if the entry already exists.
  Result<bool> add(const std::string& key, const std::string& version, const std::string& archive);

 private:
  std::string repository_path(std::string_view part) const;
  std::string entry_directory(const std::string& key, const std::string& version) const;
  std::string reservation_directory(const std::string& key, const std::string& version) const;
  bool has_entry(const std::string& key, const std::string& version) const;
  Result<> evict();

  std::string directory_;
  std::string repository_;
  Strings refs_;
  uint64_t limit_;
  std::shared_ptr<RateLimit> uploads_ = std::make_shared<RateLimit>(200);
  std::shared_ptr<RateLimit> downloads_ = std::make_shared<RateLimit>(1500);
};

}  // namespace wheelmill::store
