#include "app/runs/resume.hpp"

#include <algorithm>
#include <set>

namespace wheelmill::app {
namespace {

// The ids of the assets and packages that a cell published.
std::vector<int64_t> files_published_by(const run::KeptCell& cell) {
  std::vector<int64_t> ids;
  for (const auto& event : cell.findings) {
    const auto* file = std::get_if<store::Published>(&event);
    if (const auto id = file != nullptr ? store::asset_id_of(file->path) : std::nullopt) ids.push_back(*id);
  }
  return ids;
}

std::set<int64_t> files_in_store(const std::string& directory) {
  std::set<int64_t> ids;
  for (const auto& release : store::read_releases(directory).value_or(std::vector<store::Release>{})) {
    for (const auto& asset : release.assets) ids.insert(asset.id);
  }
  for (const auto& package : store::read_packages(directory).value_or(std::vector<store::Package>{}))
    ids.insert(package.asset.id);
  return ids;
}

// If the rehearsal has been removed, its cells must publish again. A single missing file means nothing,
// because a workflow may replace its own assets.
void drop_cells_of_removed_rehearsal(run::KeptCells& cells, const std::string& releases_directory) {
  const auto stored = files_in_store(releases_directory);
  const bool has_any_file = std::ranges::any_of(cells, [&](const auto& item) {
    return std::ranges::any_of(files_published_by(item.second),
                               [&](int64_t id) { return stored.contains(id); });
  });
  if (!has_any_file)
    std::erase_if(cells, [](const auto& item) { return !files_published_by(item.second).empty(); });
}

// The cells that `run` would have kept from the run before it, but did not reach.
Resumption find_unreached(const OpenRun& run) {
  if (run.tally.start.resumes.empty()) return {};
  const auto previous = open_run(run.tally.start.resumes);
  if (!previous) return {};
  auto earlier = find_resumption(*previous);
  for (const auto& past : previous->events) {
    const auto* cell = std::get_if<store::JobQueued>(&past.event);
    if (cell != nullptr && !earlier.work.cells.contains(static_cast<int64_t>(cell->job)))
      earlier.cells.erase(cell->key);
  }

  std::map<store::JobNumber, std::string> keys;
  for (const auto& past : run.events) {
    if (const auto* cell = std::get_if<store::JobQueued>(&past.event)) keys[cell->job] = cell->key;
    if (const auto* start = std::get_if<store::JobStarted>(&past.event))
      earlier.cells.erase(keys[start->job]);
  }
  return earlier;
}

}  // namespace

Resumption find_resumption(const OpenRun& run) {
  auto unreached = find_unreached(run);
  Resumption resumption{run::find_kept_cells(run.events, run.directory)};
  resumption.cells.insert(unreached.cells.begin(), unreached.cells.end());
  drop_cells_of_removed_rehearsal(resumption.cells, run.settings.releases_directory);

  resumption.work = run::find_kept_work(run.events, resumption.cells);
  for (const auto& [key, cell] : unreached.cells) {
    for (const int64_t id : files_published_by(cell)) {
      if (unreached.work.files.contains(id)) resumption.work.files.insert(id);
    }
  }
  return resumption;
}

}  // namespace wheelmill::app
