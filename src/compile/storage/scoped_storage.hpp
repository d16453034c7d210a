// Keeps the trust rules of a remote store inside the local cache.
//
// All builds on a machine share one cache directory. Without these rules, an object that one build downloaded
// could be a local cache hit for a release, which must not use that object. So the directory has several
// partitions, each with keys of its own. A value that was made from a less trusted value is stored with it.
#pragma once

#include <atomic>
#include <string>

#include "base/text.hpp"
#include "compile/storage/storage.hpp"

namespace wheelmill::compile {

// The values of `Settings::scope`. An empty scope uses this machine's own results and the downloaded ones.
//
// Uses only what this machine has compiled.
inline constexpr std::string_view scope_without_downloads = "local";
// Followed by a name. Uses only what builds with the same name have compiled or downloaded.
inline constexpr std::string_view private_scope = "private:";
// Followed by a name. Reads what an empty scope reads, but only builds with the same name see its results.
inline constexpr std::string_view untrusted_scope = "untrusted:";

// Each launcher has its own ScopedStorage, because it remembers what the launcher has read.
class ScopedStorage final : public Storage {
 public:
  // `storage` must outlive this object.
  ScopedStorage(Storage& storage, const std::string& scope);

  StorageResult<std::optional<std::string>> get(Section section, const std::string& key) override;
  StorageResult<> put(Section section, const std::string& key, std::string_view value) override;
  StorageResult<> remove(Section section, const std::string& key) override;
  StorageResult<std::unique_ptr<KeyClaim>> claim(const std::string& key, IfClaimed if_claimed) override;

  // From now on, values are put where downloads belong.
  void note_download() { written_ = partitions_.size() - 1; }

 private:
  std::string key_in(size_t partition, Section section, const std::string& key) const;

  Storage& storage_;
  Strings partitions_;  // The most trusted is first.
  std::atomic<size_t> written_ = 0;
};

}  // namespace wheelmill::compile
