#include "compile/storage/eviction.hpp"

#include "base/file_lock.hpp"
#include "compile/hasher.hpp"
#include "compile/storage/cache_files.hpp"

namespace wheelmill::compile {
namespace {

constexpr int64_t minute_ns = 60'000'000'000;

void remove_abandoned_locks(const std::string& objects) {
  for (const auto& key : list_directory(path_in_cache(objects, "locks")).value_or(Strings{})) {
    best_effort(FileLock::try_take(lock_path(objects, key)));
  }
}

}  // namespace

Result<> evict_if_due(const std::string& objects, uint64_t max_bytes) {
  const auto stamp = path_in_cache(objects, "trimmed");
  const auto last = file_info(stamp);
  if (last && now_ns() - last->modified_ns < minute_ns) return {};
  TRY(write_file_atomically(stamp, ""));
  TRY(evict(objects, max_bytes));
  return {};
}

Result<CacheStats> stats(const std::string& objects) {
  CacheStats total;
  for (const auto& file : TRY(stored_files(objects))) {
    if (file.key.empty()) continue;
    if (file.section == Section::entries) ++total.entries;
    total.bytes += file.info.size;
  }
  return total;
}

Result<CacheStats> evict(const std::string& objects, uint64_t max_bytes,
                         std::optional<int64_t> max_age_seconds) {
  constexpr int64_t longest_write_seconds = 3600;
  CacheStats removed;
  uint64_t newer_bytes = 0;
  for (const auto& file : TRY(stored_files(objects))) {
    if (file.key.empty()) {
      if (is_older_than(file, longest_write_seconds)) TRY(remove_tree(file.path));
      continue;
    }
    newer_bytes += file.info.size;
    if (newer_bytes <= max_bytes && max_bytes > 0 && !is_older_than(file, max_age_seconds)) continue;
    TRY(remove_tree(file.path));
    if (file.section == Section::entries) ++removed.entries;
    removed.bytes += file.info.size;
  }
  remove_abandoned_locks(objects);
  return removed;
}

}  // namespace wheelmill::compile
