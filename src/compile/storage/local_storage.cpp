#include "compile/storage/local_storage.hpp"

#include <cerrno>
#include <system_error>

#include "compile/storage/cache_files.hpp"
#include "compile/storage/eviction.hpp"
#include "compile/storage/lease.hpp"
#include "compile/system.hpp"

namespace wheelmill::compile {
namespace {

class LeaseClaim final : public KeyClaim {
 public:
  explicit LeaseClaim(Lease lease) : lease_(std::move(lease)) {}

 private:
  Lease lease_;
};

// A directory on a network file system can time out.
std::unexpected<StorageFailure> storage_failure(const Error& error) {
  using Kind = StorageFailure::Kind;
  return std::unexpected(
      StorageFailure{error.system_code == ETIMEDOUT ? Kind::timeout : Kind::error, error.message});
}

}  // namespace

StorageResult<> LocalStorage::check_directory() const {
  if (directory_.empty()) return std::unexpected(StorageFailure{.message = "there is no cache directory"});
  return {};
}

StorageResult<std::optional<std::string>> LocalStorage::get(Section section, const std::string& key) {
  TRY(check_directory());
  const auto path = stored_path(directory_, section, key);
  const auto stored = read_file(path);
  if (!stored && stored.error().system_code == ENOENT) return std::nullopt;
  if (!stored) return storage_failure(stored.error());
  auto value = unpack(key, *stored);
  if (value) touch_file(path);
  return value;
}

StorageResult<> LocalStorage::put(Section section, const std::string& key, std::string_view value) {
  TRY(check_directory());
  const auto packed = pack(key, value);
  if (!packed) return storage_failure(packed.error());
  const auto path = stored_path(directory_, section, key);
  if (const auto made = make_directories(parent_path(path)); !made) return storage_failure(made.error());

  // There is no fsync. If a power cut leaves the file unfinished, its checksum is wrong.
  if (const auto written = write_file_atomically(path, *packed); !written) {
    // The message leaves out the file's name, so that a run's summary counts a full disk as one reason.
    auto error = written.error();
    error.message = "cannot write to the cache: " + std::generic_category().message(error.system_code);
    return storage_failure(error);
  }
  if ((section == Section::entries || section == Section::phases) && max_bytes_ > 0)
    best_effort(evict_if_due(directory_, max_bytes_));
  return {};
}

StorageResult<> LocalStorage::remove(Section section, const std::string& key) {
  TRY(check_directory());
  const auto removed = remove_tree(stored_path(directory_, section, key));
  if (!removed) return storage_failure(removed.error());
  return {};
}

StorageResult<std::unique_ptr<KeyClaim>> LocalStorage::claim(const std::string& key, IfClaimed if_claimed) {
  TRY(check_directory());
  const auto path = lock_path(directory_, key);
  if (if_claimed == IfClaimed::wait) {
    auto lease = Lease::take(path);
    if (!lease) return storage_failure(lease.error());
    return std::make_unique<LeaseClaim>(std::move(*lease));
  }
  auto lease = Lease::try_take(path);
  if (!lease) return storage_failure(lease.error());
  return *lease ? std::make_unique<LeaseClaim>(std::move(**lease)) : nullptr;
}

}  // namespace wheelmill::compile
