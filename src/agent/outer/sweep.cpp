#include "agent/outer/sweep.hpp"

#include <algorithm>
#include <ctime>

#include "agent/compiles.hpp"
#include "agent/outer/privacy.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

constexpr std::string_view trash_name = "garbage";

// Each directory at `depth` is one unit. The caches of downloads and tools belong to other programs, so it is
// not safe to remove only a part of one, or to remove one while a job may read it.
void add_cache_units(const std::string& path, int depth, const std::string& root,
                     std::vector<RemovalUnit>& units) {
  if (depth == 0) return units.push_back({usage_of(path), [=] { return discard(path, root); }});
  for (const auto& name : list_directory(path).value_or(Strings{}))
    add_cache_units(join_path(path, name), depth - 1, root, units);
}

// Each release that was used on an SSH host has left its agent there.
std::string sweep_old_agents(const CacheDirectory& cache, const SweepLimits& limits) {
  const auto own = file_name(parent_path(own_program().value_or("")));
  std::vector<RemovalUnit> units;
  for (const auto& name : list_directory(cache.programs()).value_or(Strings{})) {
    if (name != own) add_cache_units(join_path(cache.programs(), name), 0, cache.root, units);
  }
  return sweep(std::move(units), limits, "agents of other releases");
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
  for (const auto& [directory, depth, plural] : {std::tuple{cache.downloads(), 1, "download caches"},
                                                 {cache.tools(), 2, "kinds of tools"},
                                                 {cache.worker_tools(), 1, "workers' tools"},
                                                 {cache.actions(), 1, "fetched actions"},
                                                 {cache.action_caches(), 4, "entries of actions/cache"}}) {
    std::vector<RemovalUnit> units;
    add_cache_units(directory, depth, cache.root, units);
    text += sweep(std::move(units), limits, plural);
  }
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
