#include "app/releases/release_store.hpp"

#include <algorithm>

#include "store/releases/publisher.hpp"
#include "store/releases/rehearsals.hpp"
#include "store/runs/history.hpp"
#include "store/runs/recipe.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::app {
namespace {

std::vector<store::Provenance*> runs_without_result(ReleaseStore& stored) {
  std::vector<store::Provenance*> runs;
  for (auto& release : stored.releases) {
    runs.push_back(&release.provenance);
    for (auto& run : release.changed_by) runs.push_back(&run);
    if (release.deleted_by) runs.push_back(&*release.deleted_by);
    for (auto& asset : release.assets) runs.push_back(&asset.provenance);
  }
  for (auto& package : stored.packages) runs.push_back(&package.asset.provenance);
  std::erase_if(runs, [](const store::Provenance* run) { return !run->result.empty(); });
  return runs;
}

// Fills in how the run ended. The result stays empty while the run is running. In version 0.1.0 several
// attempts shared one rehearsal, and the last attempt gives its result.
void look_up_result(const std::string& runs_directory, const std::vector<store::PastRun>& history,
                    store::Provenance& run) {
  for (const auto& past : history) {
    if (past.start.id != run.run && past.start.resumes.empty()) continue;
    const auto directory = store::RunDirectory::open(runs_directory, past.start.id);
    if (!directory) continue;
    // Run numbers start again at 1 when the history is deleted, so the start time must match too.
    const auto recipe = store::load_recipe(directory->recipe());
    if (!recipe || recipe->rehearsal_run != run.run || recipe->started_ms != run.started_ms) continue;
    run.directory = recipe->source.directory;
    if (past.end || !directory->is_running())
      run.result = name_of(past.end ? past.end->conclusion : store::Conclusion::cancelled);
    return;
  }
  run.result = store::unknown_result;
}

Result<> fill_in_results(const Settings& settings, ReleaseStore& stored) {
  const auto missing = runs_without_result(stored);
  if (missing.empty()) return {};
  auto history = TRY(store::History::open(settings.runs_directory));
  const auto past_runs = TRY(history.list("", INT32_MAX));

  std::vector<store::Provenance> found;
  for (auto* run : missing) {
    auto same =
        std::ranges::find_if(found, [&](const auto& other) { return store::is_same_run(other, *run); });
    if (same == found.end()) {
      same = found.insert(found.end(), *run);
      look_up_result(settings.runs_directory, past_runs, *same);
    }
    run->directory = same->directory;
    run->result = same->result;
  }
  for (const auto& run : found) {
    if (!run.result.empty()) TRY(store::add_missing_result(settings.releases_directory, run));
  }
  return {};
}

Result<ReleaseStore> read_as_stored(const Settings& settings) {
  auto releases = TRY(store::read_releases(settings.releases_directory));
  auto packages = TRY(store::read_packages(settings.releases_directory));
  return ReleaseStore{std::move(releases), std::move(packages)};
}

}  // namespace

Result<ReleaseStore> read_release_store(const Settings& settings) {
  auto stored = TRY(read_as_stored(settings));
  best_effort(fill_in_results(settings, stored));
  return stored;
}

Result<> copy_results_from_history(const Settings& settings) {
  auto stored = TRY(read_as_stored(settings));
  return fill_in_results(settings, stored);
}

}  // namespace wheelmill::app
