#include "app/gc.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "agent/outer/sweep.hpp"
#include "app/releases/release_store.hpp"
#include "app/wheel_archives.hpp"
#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "store/releases/publisher.hpp"
#include "store/releases/rehearsals.hpp"
#include "store/runs/history.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::app {
namespace {

using agent::RemovalUnit;

std::set<std::string> published_hashes(const ReleaseStore& published) {
  std::set<std::string> hashes;
  for (const auto& release : published.releases) {
    for (const auto& asset : release.assets) hashes.insert(asset.sha256);
  }
  for (const auto& package : published.packages) hashes.insert(package.asset.sha256);
  return hashes;
}

// Whether `path` is or contains a wheel that is neither in the release store nor hard-linked into a rerun.
bool holds_only_copy(const std::string& path, const std::set<std::string>& published) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return false;
  if (S_ISDIR(status.st_mode)) {
    const auto names = list_directory(path);
    return !names || std::ranges::any_of(*names, [&](const auto& name) {
      return holds_only_copy(join_path(path, name), published);
    });
  }
  return status.st_nlink == 1 && may_hold_wheel(path) &&
         !published.contains(hash::hash_file(path).value_or(""));
}

std::string sweep_runs(const std::string& directory, const ReleaseStore& published,
                       const GarbageLimits& limits) {
  std::map<int64_t, std::string> runs;
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    if (const auto number = parse_integer(name)) runs[*number] = name;
  }
  // The latest run is always kept, because the next run number is derived from it.
  if (!runs.empty()) runs.erase(std::prev(runs.end()));
  const auto hashes = published_hashes(published);
  Strings kept;
  const auto remove = [&](const std::string& id) -> Result<> {
    const auto path = join_path(directory, id);
    auto lock = TRY(DirectoryLock::try_exclusive(path));
    if (!limits.delete_wheels &&
        (holds_only_copy(path + "/artifacts", hashes) || holds_only_copy(path + "/wheels", hashes)))
      return fail("run {} holds the only copy of a wheel", kept.emplace_back(id));
    TRY(agent::discard(path, directory, std::move(lock)));
    // On a full disk, the rows may stay in the history. They are not shown.
    if (auto history = store::History::open(directory)) best_effort(history->remove(id));
    return {};
  };
  std::vector<RemovalUnit> units;
  units.reserve(runs.size());
  for (const auto& [number, name] : runs) {
    auto usage = usage_of(join_path(directory, name));
    // A running run deletes its own scratch directory, so that space does not count against older runs.
    usage.bytes -= std::min(usage.bytes, usage_of(join_path(directory, name) + "/scratch").bytes);
    units.push_back({usage, [&remove, id = name] { return remove(id); }});
  }
  auto text = agent::sweep(std::move(units), limits.each, "runs");
  if (kept.empty()) return text;
  return text +
         fmt::format(
             "Kept {} that may hold the only copy of a wheel: {}. --delete-wheels removes such runs too\n",
             count_of(kept.size(), "run"), join(kept, ", "));
}

std::vector<store::Asset> stored_files(const store::Release& release) { return release.assets; }
std::vector<store::Asset> stored_files(const store::Package& package) { return {package.asset}; }

// All rehearsals of a tag or a package are removed together. Otherwise an older rehearsal would become the
// current one.
template <class Item, class IsSame, class Remove>
void add_published_units(const std::string& directory, std::vector<Item> items, IsSame is_same, Remove remove,
                         std::vector<RemovalUnit>& units) {
  while (!items.empty()) {
    const auto first = items.front();
    const auto same =
        std::ranges::stable_partition(items, [&](const Item& item) { return !is_same(first, item); });
    const std::vector<Item> group(same.begin(), same.end());
    items.erase(same.begin(), same.end());

    std::map<int64_t, store::Asset> files;
    for (const auto& item : group) {
      for (const auto& file : stored_files(item)) files.emplace(file.id, file);
    }
    TreeUsage usage;
    bool is_pushed = !files.empty();
    for (const auto& [id, file] : files) {
      usage = {usage.bytes + file.size, std::max(usage.changed, file.provenance.started_ms / 1000)};
      is_pushed = is_pushed && store::was_sent(directory, file);
    }
    units.push_back({usage, [=]() -> Result<> {
                       for (const auto& item : group) TRY(remove(item, is_pushed));
                       return {};
                     }});
  }
}

std::string sweep_published(const std::string& directory, const ReleaseStore& published,
                            const GarbageLimits& limits) {
  std::set<std::string> kept;
  const auto remove_release = [&](const store::Release& release, bool is_pushed) -> Result<> {
    if (!is_pushed) {
      kept.insert(fmt::format("{} of {}", release.tag, release.repository));
      return fail("it has not been pushed");
    }
    TRY(store::remove_release(directory, release.id));
    return {};
  };
  const auto remove_package = [&](const store::Package& package, bool is_pushed) -> Result<> {
    if (is_pushed) return store::remove_package(directory, package);
    kept.insert(package.asset.name);
    return fail("it has not been pushed");
  };
  std::vector<RemovalUnit> units;
  add_published_units(directory, published.releases, store::is_same_tag, remove_release, units);
  add_published_units(directory, published.packages, store::is_same_package, remove_package, units);
  auto text = agent::sweep(std::move(units), limits.each, "pushed releases and packages");
  if (kept.empty()) return text;
  return text + fmt::format("Kept what has not been pushed: {}. `wheelmill release remove TAG` deletes it\n",
                            join({kept.begin(), kept.end()}, ", "));
}

}  // namespace

Result<DirectoryLock> protect_cache_from_gc(const Settings& settings, const Notify& notify) {
  return DirectoryLock::shared(settings.cache_directory,
                               [&] { notify("Waiting for `wheelmill cache gc` to finish\n"); });
}

Result<std::string> collect_other_garbage(const Settings& settings, const GarbageLimits& limits) {
  const agent::CacheDirectory cache{settings.cache_directory};
  store::remove_abandoned_scratch(settings.runs_directory);
  for (const auto& top : {cache.root, settings.runs_directory}) agent::empty_trash(top);

  const GarbageLimits results{{settings.runs_bytes, limits.each.max_age_seconds}, limits.delete_wheels};
  auto text = agent::sweep_jobs(cache.jobs(), limits.each);
  // Reading the store also copies into it the results that only the history has. If the store is damaged, no
  // wheel counts as having a copy there.
  text += sweep_runs(settings.runs_directory, read_release_store(settings).value_or(ReleaseStore{}), results);

  TRY(make_directories(cache.root, 0700));
  const auto lock = DirectoryLock::try_exclusive(cache.root);
  if (!lock)
    return text + fmt::format(
                      "Did not clean the downloads, tools, actions and releases, because a run is in "
                      "progress ({})\n",
                      lock.error().message);
  text += agent::sweep_caches(cache, limits.each);
  return text + sweep_published(settings.releases_directory, TRY(read_release_store(settings)), results);
}

}  // namespace wheelmill::app
