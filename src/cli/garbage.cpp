#include "cli/garbage.hpp"

#include <algorithm>
#include <ctime>

#include "agent/cache_folder.hpp"
#include "base/files.hpp"
#include "store/history.hpp"
#include "store/publisher.hpp"
#include "store/run_folder.hpp"
#include "store/trees.hpp"

namespace wheelmill::cli {
namespace {

constexpr std::string_view bin_name = "garbage";

// Something that goes whole or not at all. `remove` fails when it is in use.
struct Heap {
  store::TreeUsage usage;
  std::function<Result<>()> remove;
};

// The oldest go first.
std::string sweep(std::vector<Heap> heaps, const GarbageLimits& limits, std::string_view plural) {
  std::ranges::sort(heaps, {}, [](const Heap& heap) { return heap.usage.changed; });
  uint64_t total = 0;
  for (const auto& heap : heaps) total += heap.usage.bytes;
  uint64_t count = 0;
  uint64_t bytes = 0;
  for (const auto& [usage, remove] : heaps) {
    const bool old = limits.max_age_seconds && std::time(nullptr) - usage.changed >= *limits.max_age_seconds;
    if ((!old && total - bytes <= limits.max_bytes) || !remove()) continue;
    ++count;
    bytes += usage.bytes;
  }
  return count == 0 ? "" : fmt::format("Removed {} of the {}, {}\n", count, plural, format_size(bytes));
}

// It goes unless somebody holds the folder `guard`. It is renamed first, so that nobody finds half of it.
Heap heap_at(const std::string& path, const std::string& guard, const std::string& top) {
  return {store::usage_of(path), [=]() -> Result<> {
            Fd seized = TRY(agent::seize_folder(guard));
            const auto bin = join_path(top, bin_name);
            const auto binned = join_path(bin, random_name());
            // A full disk may have no room for the bin.
            if (!make_folders(bin) || !rename_path(path, binned)) return remove_tree(path);
            seized.close();
            return remove_tree(binned);
          }};
}

// The caches of downloads and tools cannot be thinned from outside, or while any job may be reading them.
void add_cache_heaps(const std::string& path, int depth, const std::string& root, std::vector<Heap>& heaps) {
  if (depth == 0) return heaps.push_back(heap_at(path, root, root));
  for (const auto& name : list_folder(path).value_or(Strings{}))
    add_cache_heaps(join_path(path, name), depth - 1, root, heaps);
}

std::string sweep_caches(const agent::CacheFolder& cache, const GarbageLimits& limits) {
  std::string text;
  for (const auto& [folder, depth, plural] : {std::tuple{cache.downloads(), 1, "download caches"},
                                              {cache.tools(), 2, "kinds of tools"},
                                              {cache.actions(), 1, "fetched actions"},
                                              {cache.action_caches(), 4, "entries of actions/cache"}}) {
    std::vector<Heap> heaps;
    add_cache_heaps(folder, depth, cache.root, heaps);
    text += sweep(std::move(heaps), limits, plural);
  }
  return text;
}

std::string sweep_left_jobs(const agent::CacheFolder& cache, const GarbageLimits& limits) {
  std::vector<Heap> jobs;
  for (const auto& folder : agent::left_folders(cache.jobs()))
    jobs.push_back(heap_at(folder, folder, cache.root));
  return sweep(std::move(jobs), limits, "failed jobs' folders");
}

std::string sweep_runs(const std::string& folder, const GarbageLimits& limits) {
  std::map<int64_t, std::string> runs;
  for (const auto& name : list_folder(folder).value_or(Strings{})) {
    if (const auto number = parse_integer(name)) runs[*number] = name;
  }
  // The next run's number follows from the latest.
  if (!runs.empty()) runs.erase(std::prev(runs.end()));
  std::vector<Heap> heaps;
  for (const auto& [number, name] : runs) {
    const auto heap = heap_at(join_path(folder, name), join_path(folder, name), folder);
    heaps.push_back({heap.usage, [&folder, id = name, remove = heap.remove]() -> Result<> {
                       TRY(remove());
                       // On a full disk the rows stay, unseen.
                       if (auto history = store::History::open(folder)) best_effort(history->remove(id));
                       return {};
                     }});
  }
  return sweep(std::move(heaps), limits, "runs");
}

Result<std::string> sweep_published(const std::string& folder, const GarbageLimits& limits) {
  std::vector<Heap> heaps;
  const auto add = [](store::TreeUsage& usage, const store::Asset& asset) {
    usage = {usage.bytes + asset.size, std::max(usage.changed, asset.provenance.started_ms / 1000)};
  };
  for (const auto& release : TRY(store::read_releases(folder))) {
    auto& heap =
        heaps.emplace_back(Heap{{0, release.provenance.started_ms / 1000},
                                [&folder, id = release.id] { return store::remove_release(folder, id); }});
    for (const auto& asset : release.assets) add(heap.usage, asset);
  }
  for (const auto& package : TRY(store::read_packages(folder))) {
    add(heaps.emplace_back(Heap{{}, [&folder, package] { return store::remove_package(folder, package); }})
            .usage,
        package.asset);
  }
  return sweep(std::move(heaps), limits, "rehearsed releases and packages");
}

}  // namespace

Result<std::string> collect_other_garbage(const Settings& settings, const GarbageLimits& limits) {
  const agent::CacheFolder cache{settings.cache_folder};
  agent::remove_unheld_folders(cache.jobs());
  store::remove_abandoned_scratch(settings.runs_folder);
  for (const auto& top : {cache.root, settings.runs_folder})
    best_effort(remove_tree(join_path(top, bin_name)));

  const GarbageLimits results{settings.runs_bytes, limits.max_age_seconds};
  auto text = sweep_left_jobs(cache, limits) + sweep_runs(settings.runs_folder, results);
  if (is_folder(cache.root) && !agent::seize_folder(cache.root)) {
    return text + "Left the downloads, tools, actions and releases alone, as a run is going on\n";
  }
  text += sweep_caches(cache, limits);
  return text + TRY(sweep_published(settings.releases_folder, results));
}

}  // namespace wheelmill::cli
