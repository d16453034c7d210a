#include "store/releases/rehearsals.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace wheelmill::store {
namespace {

const std::string& source_commit(const Provenance& run) {
  return run.commit_without_logs.empty() ? run.commit : run.commit_without_logs;
}

bool is_deleted(const Release& release) { return release.deleted_by && has_succeeded(*release.deleted_by); }

// A published release comes before a draft of the same run.
auto release_order(const Release& release) {
  int64_t started = release.provenance.started_ms;
  for (const auto& run : release.changed_by) started = std::max(started, run.started_ms);
  return std::tuple(started, release.changed_by.size(), !release.draft, release.id);
}

// Whether `release` may take assets from `earlier`.
bool builds_on(const Release& release, const Release& earlier) {
  const auto& run = last_run_of(release);
  return is_newer(release, earlier) && is_same_tag(release, earlier) &&
         !is_same_run(run, last_run_of(earlier)) && !is_deleted(earlier) &&
         !(earlier.deleted_by && is_same_run(run, *earlier.deleted_by));
}

}  // namespace

bool is_same_run(const Provenance& a, const Provenance& b) {
  return a.started_ms == b.started_ms && a.run == b.run;
}

bool is_same_source(const Provenance& a, const Provenance& b) {
  return a.commit == b.commit || source_commit(a) == source_commit(b);
}

bool is_same_project(std::string_view repository, std::string_view directory,
                     std::string_view other_directory) {
  return !is_local_repository(repository) || directory.empty() || other_directory.empty() ||
         directory == other_directory;
}

bool has_succeeded(const Provenance& run) { return run.result == "success"; }

std::vector<Provenance> runs_of(const Release& release) {
  auto runs = release.changed_by;
  runs.insert(runs.begin(), release.provenance);
  return runs;
}

const Provenance& last_run_of(const Release& release) {
  return release.changed_by.empty() ? release.provenance : release.changed_by.back();
}

bool is_newer(const Release& a, const Release& b) { return release_order(a) > release_order(b); }

bool is_same_tag(const Release& a, const Release& b) {
  return a.tag == b.tag && equal_ignoring_case(a.repository, b.repository) &&
         is_same_project(a.repository, a.provenance.directory, b.provenance.directory);
}

bool is_same_package(const Package& a, const Package& b) {
  return equal_ignoring_case(a.asset.name, b.asset.name) && equal_ignoring_case(a.repository, b.repository) &&
         is_same_project(a.repository, a.asset.provenance.directory, b.asset.provenance.directory);
}

size_t choose_current(std::span<const Provenance> runs) {
  auto found = std::ranges::find_if(runs, has_succeeded);
  if (found == runs.end()) found = std::ranges::find(runs, unknown_result, &Provenance::result);
  return found == runs.end() ? 0 : static_cast<size_t>(found - runs.begin());
}

bool is_current(const Release& release, const std::vector<Release>& all) {
  if (is_deleted(release)) return false;
  std::vector<Provenance> runs;
  for (const auto& other : all) {
    if (is_same_tag(release, other) && !is_deleted(other)) runs.push_back(last_run_of(other));
  }
  return runs.empty() || is_same_run(last_run_of(release), runs[choose_current(runs)]);
}

bool is_current(const Package& package, const std::vector<Package>& all) {
  std::vector<Provenance> runs;
  for (const auto& other : all) {
    if (is_same_package(package, other)) runs.push_back(other.asset.provenance);
  }
  return runs.empty() || is_same_run(package.asset.provenance, runs[choose_current(runs)]);
}

std::vector<Asset> filled_assets(const Release& release, const std::vector<Release>& all) {
  const auto runs = runs_of(release);
  const auto fits = [&](const Asset& asset) {
    return std::ranges::any_of(runs, [&](const auto& run) { return is_same_source(run, asset.provenance); });
  };
  std::set<std::string> closed(release.removed_names.begin(), release.removed_names.end());
  for (const auto& asset : release.assets) closed.insert(asset.name);

  std::map<std::string, Asset> taken;
  for (const auto& earlier : all) {
    if (!builds_on(release, earlier)) continue;
    for (const auto& asset : earlier.assets) {
      if (closed.contains(asset.name) || !fits(asset)) continue;
      auto& chosen = taken.try_emplace(asset.name, asset).first->second;
      if (!has_succeeded(chosen.provenance) && has_succeeded(asset.provenance)) chosen = asset;
    }
    if (has_succeeded(last_run_of(earlier)))
      closed.insert(earlier.removed_names.begin(), earlier.removed_names.end());
  }
  auto assets = release.assets;
  for (auto& [name, asset] : taken) assets.push_back(std::move(asset));
  std::ranges::sort(assets, {}, &Asset::id);
  return assets;
}

std::vector<Release> fill_releases(const std::vector<Release>& all) {
  auto filled = all;
  for (auto& release : filled) release.assets = filled_assets(release, all);
  return filled;
}

}  // namespace wheelmill::store
