#include "compile/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>

#include "base/codec.hpp"
#include "base/files.hpp"
#include "compile/hash.hpp"
#include "compile/lock.hpp"
#include "compile/sharing.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view format_version = "v1";
constexpr int64_t minute_ns = 60'000'000'000;

std::string part(const std::string& objects, std::string_view name) {
  return fmt::format("{}/{}/{}", objects, format_version, name);
}

std::string checksum(std::string_view key, std::string_view packed) {
  return Hasher().add(key).add(packed).digest();
}

struct StoredFile {
  std::string path;
  FileInfo info;
  bool is_entry = false;  // Otherwise it is one being written, or left by a writer that was killed.
};

// Files may come and go meanwhile.
Result<std::vector<StoredFile>> stored_files(const std::string& objects) {
  std::vector<StoredFile> files;
  const auto entries = part(objects, "entries");
  if (!is_folder(entries)) return files;
  for (const auto& shard : TRY(list_folder(entries))) {
    const auto folder = join_path(entries, shard);
    for (const auto& name : list_folder(folder).value_or(Strings{})) {
      const auto path = join_path(folder, name);
      if (const auto info = link_info(path)) files.push_back({path, *info, name.size() == digest_size});
    }
  }
  return files;
}

void remove_abandoned_locks(const std::string& objects) {
  for (const auto& key : list_folder(part(objects, "locks")).value_or(Strings{})) {
    best_effort(FileLock::try_take(lock_path(objects, key)));
  }
}

}  // namespace

std::string entry_path(const std::string& objects, const std::string& key) {
  return part(objects, fmt::format("entries/{}/{}", key.substr(0, 2), key));
}

std::string lock_path(const std::string& objects, const std::string& key) {
  return part(objects, "locks/" + key);
}

std::optional<Entry> load_entry(const std::string& objects, const std::string& key) {
  const auto path = entry_path(objects, key);
  const auto stored = read_file(path);
  if (!stored || stored->size() < digest_size) return std::nullopt;
  const auto packed = std::string_view(*stored).substr(digest_size);
  if (!stored->starts_with(checksum(key, packed))) return std::nullopt;

  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR) return std::nullopt;
  std::string encoded(size, '\0');
  if (ZSTD_decompress(encoded.data(), size, packed.data(), packed.size()) != size) return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return codec::decode<Entry>(encoded);
}

Result<> store_entry(const std::string& objects, const std::string& key, const Entry& entry) {
  const auto encoded = codec::encode(entry);
  std::string packed(ZSTD_compressBound(encoded.size()), '\0');
  const size_t size =
      ZSTD_compress(packed.data(), packed.size(), encoded.data(), encoded.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) return fail("cannot compress an object: {}", ZSTD_getErrorName(size));
  packed.resize(size);

  // No fsync: an entry that a power cut leaves unfinished fails its checksum.
  const auto path = entry_path(objects, key);
  TRY(make_folders(parent_path(path)));
  return write_file_atomically(path, checksum(key, packed) + packed);
}

Result<> trim_now_and_then(const std::string& objects, uint64_t max_bytes) {
  const auto stamp = part(objects, "trimmed");
  const auto last = file_info(stamp);
  if (last && now_ns() - last->modified_ns < minute_ns) return {};
  TRY(write_file_atomically(stamp, ""));
  TRY(evict(objects, max_bytes));
  return {};
}

Result<CacheStats> stats(const std::string& objects) {
  CacheStats total;
  for (const auto& file : TRY(stored_files(objects))) {
    if (!file.is_entry) continue;
    ++total.entries;
    total.bytes += file.info.size;
  }
  return total;
}

Result<CacheStats> evict(const std::string& objects, uint64_t max_bytes,
                         std::optional<int64_t> max_age_seconds) {
  auto files = TRY(stored_files(objects));
  std::ranges::sort(files, std::greater{}, [](const StoredFile& file) { return file.info.modified_ns; });
  CacheStats removed;
  uint64_t newer_bytes = 0;
  for (const auto& file : files) {
    if (!file.is_entry) {
      if (now_ns() - file.info.modified_ns > 60 * minute_ns) TRY(remove_tree(file.path));
      continue;
    }
    newer_bytes += file.info.size;
    const bool is_old =
        max_age_seconds && (now_ns() - file.info.modified_ns) / 1'000'000'000 >= *max_age_seconds;
    if (newer_bytes <= max_bytes && max_bytes > 0 && !is_old) continue;
    TRY(remove_tree(file.path));
    ++removed.entries;
    removed.bytes += file.info.size;
  }
  remove_abandoned_locks(objects);
  return removed;
}

}  // namespace wheelmill::compile
