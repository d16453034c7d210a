#include "store/caches.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>

#include "base/codec.hpp"
#include "hash/sha256.hpp"
#include "json/json.hpp"

namespace wheelmill::store {
namespace {

constexpr size_t max_cache_keys = 10;
constexpr size_t longest_cache_key = 512;
// Anything that has been in staging, or reserved, for this long was left by a killed process.
constexpr std::chrono::nanoseconds abandoned_after = std::chrono::hours(24);

struct CacheEntry {
  std::string directory;
  std::string ref;
  std::string key;
  std::string version;
  int64_t created_ns = 0;
  FileInfo archive;
};

int64_t clock_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool is_abandoned(const FileInfo& info) { return clock_ns() - info.modified_ns > abandoned_after.count(); }

void remove_abandoned(const std::string& directory) {
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    const auto path = join_path(directory, name);
    if (const auto info = link_info(path); info && is_abandoned(*info)) best_effort(remove_tree(path));
  }
}

std::string hashed_name(const Strings& parts) {
  return hash::Sha256().add(codec::encode(parts)).hex().substr(0, 32);
}

// Sets the time explicitly. The kernel's file times advance in steps of milliseconds, which is too coarse to
// tell which entry was used last.
void mark_used(const std::string& archive) {
  std::array<timespec, 2> times{};
  timespec_get(times.data(), TIME_UTC);
  times[1] = times[0];
  utimensat(AT_FDCWD, archive.c_str(), times.data(), 0);
}

// A damaged entry gets an empty ref, so it matches nothing.
CacheEntry read_cache_entry(const std::string& directory) {
  const auto archive = file_info(directory + "/archive");
  const auto metadata =
      json::from_json(read_file(directory + "/entry.json").value_or("")).value_or(json::Value());
  CacheEntry entry{directory,
                   metadata["ref"].string(),
                   metadata["key"].string(),
                   metadata["version"].string(),
                   parse_integer(metadata["created_ns"].string()).value_or(0),
                   archive.value_or(FileInfo{})};
  if (!archive || static_cast<double>(archive->size) != metadata["size"].number()) entry.ref.clear();
  return entry;
}

std::vector<CacheEntry> read_cache_entries(const std::string& directory) {
  std::vector<CacheEntry> entries;
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    entries.push_back(read_cache_entry(join_path(directory, name)));
  }
  return entries;
}

const CacheEntry* best_match(const std::vector<CacheEntry>& entries, const std::string& ref,
                             const std::string& key) {
  const CacheEntry* newest = nullptr;
  for (const auto& entry : entries) {
    if (entry.ref != ref || !entry.key.starts_with(key)) continue;
    if (entry.key == key) return &entry;
    if (newest == nullptr || entry.created_ns > newest->created_ns) newest = &entry;
  }
  return newest;
}

}  // namespace

bool may_restore(std::string_view cache_mode) { return cache_mode != "none" && cache_mode != "write-only"; }

bool may_save(std::string_view cache_mode) { return cache_mode != "none" && cache_mode != "read"; }

std::string default_cache_mode(std::string_view event, bool is_on_default_branch) {
  // A `workflow_call` stands for its caller's event, and a release is always on a tag. Neither is known in a
  // rehearsal.
  constexpr auto trusted = std::to_array<std::string_view>(
      {"delete", "page_build", "push", "registry_package", "release", "repository_dispatch", "schedule",
       "workflow_call", "workflow_dispatch"});
  return is_on_default_branch && std::ranges::count(trusted, event) == 0 ? "read" : "";
}

Result<> check_cache_keys(const Strings& keys) {
  if (keys.size() > max_cache_keys) {
    return fail("a cache takes at most {} keys, its restore-keys included, and this has {}", max_cache_keys,
                keys.size());
  }
  for (const auto& key : keys) {
    const auto length = std::ranges::count_if(key, [](char c) { return (c & 0xC0) != 0x80; });
    if (key.empty()) return fail("a cache key cannot be empty");
    if (key.contains(',')) return fail("the cache key \"{}\" contains a comma, which is not allowed", key);
    if (std::cmp_greater(length, longest_cache_key)) {
      return fail("a cache key has at most {} characters, and this has {}", longest_cache_key, length)
          .help("shorten the key, for example with hashFiles");
    }
  }
  return {};
}

Caches::Caches(std::string directory, std::string repository, Strings refs, uint64_t limit)
    : directory_(std::move(directory)),
      repository_(std::move(repository)),
      refs_(std::move(refs)),
      limit_(limit) {}

std::string Caches::repository_path(std::string_view part) const {
  return fmt::format("{}/1/{}/{}", directory_, hashed_name({to_lower(repository_)}), part);
}

std::string Caches::entry_directory(const std::string& key, const std::string& version) const {
  return join_path(repository_path("entries"), hashed_name({refs_.front(), key, version}));
}

Result<std::optional<Cache>> Caches::find(const Strings& keys, const std::string& version) {
  TRY(check_cache_keys(keys));
  auto entries = read_cache_entries(repository_path("entries"));
  std::erase_if(entries, [&](const auto& entry) { return entry.ref.empty() || entry.version != version; });
  for (const auto& ref : refs_) {
    for (const auto& key : keys) {
      if (const auto* entry = best_match(entries, ref, key)) {
        Cache cache{entry->key, entry->directory + "/archive", entry->archive.size};
        mark_used(cache.archive);
        return cache;
      }
    }
  }
  return std::nullopt;
}

std::string Caches::reservation_directory(const std::string& key, const std::string& version) const {
  return join_path(repository_path("reservations"), file_name(entry_directory(key, version)));
}

bool Caches::has_entry(const std::string& key, const std::string& version) const {
  return !read_cache_entry(entry_directory(key, version)).ref.empty();
}

bool Caches::holds(const std::string& key, const std::string& version) const {
  if (refs_.empty()) return false;
  const auto reservation = link_info(reservation_directory(key, version));
  return (reservation && !is_abandoned(*reservation)) || has_entry(key, version);
}

Result<bool> Caches::reserve(const std::string& key, const std::string& version) {
  TRY(check_cache_keys({key}));
  if (refs_.empty() || refs_.front().empty()) return fail("a run without a ref cannot save a cache");
  const auto path = reservation_directory(key, version);
  TRY(make_directories(parent_path(path)));
  remove_abandoned(parent_path(path));
  if (mkdir(path.c_str(), 0700) != 0) return errno == EEXIST ? Result<bool>(false) : fail_errno("make", path);
  // `add` removes a reservation only after it has added the entry, so the entry must be looked for last.
  if (!has_entry(key, version)) return true;
  TRY(remove_tree(path));
  return false;
}

Result<TemporaryDirectory> Caches::stage() {
  const auto staging = repository_path("staging");
  TRY(make_directories(staging));
  remove_abandoned(staging);
  return TemporaryDirectory::create(staging);
}

Result<bool> Caches::add(const std::string& key, const std::string& version, const std::string& archive) {
  TRY(check_cache_keys({key}));
  if (refs_.empty() || refs_.front().empty()) return fail("a run without a ref cannot save a cache");
  const auto info = file_info(archive);
  if (!info) return fail_errno("read", archive);
  if (info->size > limit_) {
    return fail("the cache takes {}, and a repository's caches may take {}", format_size(info->size),
                format_size(limit_));
  }

  const auto staged = TRY(stage());
  const auto entry = staged.path() + "/new";
  const json::Value metadata = json::Object{{"ref", refs_.front()},
                                            {"key", key},
                                            {"version", version},
                                            {"size", info->size},
                                            {"created_ns", std::to_string(clock_ns())}};
  TRY(make_directories(entry, 0700));
  TRY(write_file(entry + "/entry.json", json::to_json(metadata) + "\n"));
  TRY(rename_path(archive, entry + "/archive"));
  mark_used(entry + "/archive");

  const auto target = entry_directory(key, version);
  TRY(make_directories(parent_path(target)));
  if (is_directory(target) && !has_entry(key, version))
    best_effort(rename_path(target, staged.path() + "/damaged"));
  if (auto renamed = rename_path(entry, target); !renamed) {
    if (is_directory(target)) return false;
    return std::unexpected(std::move(renamed).error());
  }
  TRY(remove_tree(reservation_directory(key, version)));
  TRY(evict());
  return true;
}

Result<> Caches::evict() {
  auto entries = read_cache_entries(repository_path("entries"));
  std::ranges::sort(entries, std::greater(), [](const auto& entry) { return entry.archive.modified_ns; });
  uint64_t total = 0;
  for (const auto& entry : entries) {
    total += entry.archive.size;
    if (total <= limit_) continue;
    // Another process may be evicting the same entry.
    best_effort(rename_path(entry.directory, TRY(stage()).path() + "/evicted"));
  }
  return {};
}

}  // namespace wheelmill::store
