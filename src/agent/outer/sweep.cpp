#include "agent/outer/sweep.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "agent/compiles.hpp"
#include "agent/outer/privacy.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

constexpr std::string_view trash_name = "wheelmill-garbage";

// A user may choose a directory that has their own `tools` or `downloads` as the cache directory. So only
// paths that wheelmill makes are removed. The caches of downloads and tools belong to other programs, so it
// is not safe to remove only a part of one, or to remove one while a job may read it.
struct CacheKind {
  std::string directory;
  Strings patterns;  // Each path that matches is one unit.
  std::string_view plural;
};

std::string hash_pattern(size_t digits) { return join(Strings(digits, "[0-9a-f]"), ""); }

Strings tool_patterns() {
  Strings patterns;
  for (const char* isolation : {"sandbox", "host", "containers"}) {
    for (const char* tool : {"python", "cuda", "uv", "wine"}) patterns.push_back(join_path(isolation, tool));
  }
  return patterns;
}

void add_matches(const std::string& path, std::string_view pattern, std::set<std::string>& found) {
  const std::string first(pattern.substr(0, pattern.find('/')));
  for (const auto& name : list_directory(path).value_or(Strings{})) {
    if (fnmatch(first.c_str(), name.c_str(), 0) != 0) continue;
    if (first == pattern) found.insert(join_path(path, name));
    if (first != pattern) add_matches(join_path(path, name), pattern.substr(first.size() + 1), found);
  }
}

std::string sweep_kind(const CacheKind& kind, const std::string& root, const SweepLimits& limits,
                       const std::string& kept_name = {}) {
  std::set<std::string> paths;
  for (const auto& pattern : kind.patterns) add_matches(kind.directory, pattern, paths);
  std::vector<RemovalUnit> units;
  for (const auto& path : paths) {
    if (file_name(path) != kept_name) units.push_back({usage_of(path), [=] { return discard(path, root); }});
  }
  return sweep(std::move(units), limits, kind.plural);
}

// Each release that was used on an SSH host has left its agent there.
std::string sweep_old_agents(const CacheDirectory& cache, const SweepLimits& limits) {
  return sweep_kind({cache.programs(), {hash_pattern(16)}, "agents of other releases"}, cache.root, limits,
                    file_name(parent_path(own_program().value_or(""))));
}

}  // namespace

std::string sweep(std::vector<RemovalUnit> units, const SweepLimits& limits, std::string_view plural) {
  std::ranges::sort(units, {}, [](const RemovalUnit& unit) { return unit.usage.changed; });
  uint64_t total = 0;
  for (const auto& unit : units) total += unit.usage.bytes;
  uint64_t count = 0;
  uint64_t bytes = 0;
  for (const auto& [usage, remove] : units) {
    const bool old = limits.max_age_seconds && std::time(nullptr) - usage.changed >= *limits.max_age_seconds;
    if ((!old && total - bytes <= limits.max_bytes) || !remove()) continue;
    ++count;
    bytes += usage.bytes;
  }
  return count == 0 ? "" : fmt::format("Removed {} of the {}, {}\n", count, plural, format_size(bytes));
}

Result<> discard(const std::string& path, const std::string& top, DirectoryLock lock) {
  const auto trash = join_path(top, trash_name);
  const auto in_trash = join_path(trash, random_name());
  // On a full disk, the trash directory may be impossible to create.
  if (!make_directories(trash) || !rename_path(path, in_trash))
    return lock.is_held() ? lock.remove_directory() : remove_tree(path);
  lock.release();
  return remove_tree(in_trash);
}

void empty_trash(const std::string& top) { best_effort(remove_tree(join_path(top, trash_name))); }

std::string sweep_jobs(const std::string& jobs, const SweepLimits& limits) {
  remove_unheld_directories(jobs);
  std::vector<RemovalUnit> units;
  for (const auto& directory : kept_directories(jobs)) {
    const auto remove = [&jobs, directory]() -> Result<> {
      auto lock = TRY(DirectoryLock::try_exclusive(directory));
      return discard(directory, jobs, std::move(lock));
    };
    units.push_back({usage_of(directory), remove});
  }
  auto text = sweep(std::move(units), limits, "failed jobs' directories");
  empty_trash(jobs);
  return text;
}

std::string sweep_caches(const CacheDirectory& cache, const SweepLimits& limits) {
  std::string text;
  for (const auto& kind : {CacheKind{cache.downloads(),
                                     {"pip", "uv", "conda", "image-*/pip", "image-*/uv", "image-*/conda"},
                                     "download caches"},
                           CacheKind{cache.tools(), tool_patterns(), "sets of installed tools"},
                           CacheKind{cache.worker_tools(), {hash_pattern(32)}, "workers' tools"},
                           CacheKind{cache.actions(), {"*%2[Ff]*@*.tar*"}, "fetched actions"},
                           CacheKind{cache.action_caches(), {"1/*/*/*"}, "entries of actions/cache"}})
    text += sweep_kind(kind, cache.root, limits);
  return text;
}

std::string clean_remote_machine(const JobSpec& spec) {
  const CacheDirectory cache{spec.cache_directory};
  const auto& limits = spec.cleanup_limits;
  empty_trash(cache.root);
  auto text = evict_objects(cache.objects(), limits) + sweep_jobs(cache.jobs(), limits);
  // A node shares the rest of the jobs' cache directory with the machine that runs `cache gc`.
  if (!spec.shared_cache_directory.empty())
    text += sweep_jobs(CacheDirectory{spec.shared_cache_directory}.jobs(), limits);
  if (!spec.scratch_directory.empty() && is_own_directory(jobs_in_scratch(spec.scratch_directory)))
    text += sweep_jobs(jobs_in_scratch(spec.scratch_directory), limits);
  const auto lock = DirectoryLock::try_exclusive(cache.root);
  if (!lock) return text + "Did not clean the downloads and tools, because a job or a worker is running\n";
  return text + sweep_caches(cache, limits) + sweep_old_agents(cache, limits);
}

}  // namespace wheelmill::agent
