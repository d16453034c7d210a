#include "compile/storage/scoped_storage.hpp"

#include "compile/hasher.hpp"

namespace wheelmill::compile {

ScopedStorage::ScopedStorage(Storage& storage, const std::string& scope)
    : storage_(storage), partitions_{"", "downloaded"} {
  if (scope == scope_without_downloads) {
    partitions_.pop_back();
  } else if (scope.starts_with(untrusted_scope)) {
    partitions_.push_back(scope);
    note_download();
  } else if (!scope.empty()) {
    partitions_ = {scope};
  }
}

// A file's history cannot affect an object, so all scopes share it.
std::string ScopedStorage::key_in(size_t partition, Section section, const std::string& key) const {
  const auto& name = partitions_[partition];
  return name.empty() || section == Section::sources ? key : Hasher().add(name).add(key).digest();
}

StorageResult<std::optional<std::string>> ScopedStorage::get(Section section, const std::string& key) {
  if (section == Section::sources) return storage_.get(section, key);
  for (size_t partition = partitions_.size(); partition-- > 0;) {
    auto value = TRY(storage_.get(section, key_in(partition, section, key)));
    if (!value) continue;
    // Only an empty scope starts with another partition than its last.
    if (partition > 0) note_download();
    return value;
  }
  return std::nullopt;
}

StorageResult<> ScopedStorage::put(Section section, const std::string& key, std::string_view value) {
  return storage_.put(section, key_in(written_, section, key), value);
}

StorageResult<> ScopedStorage::remove(Section section, const std::string& key) {
  for (size_t partition = 0; partition < partitions_.size(); ++partition)
    TRY(storage_.remove(section, key_in(partition, section, key)));
  return {};
}

StorageResult<std::unique_ptr<KeyClaim>> ScopedStorage::claim(const std::string& key, IfClaimed if_claimed) {
  return storage_.claim(key_in(0, Section::entries, key), if_claimed);
}

}  // namespace wheelmill::compile
