#include "app/preflight/preflight.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "app/preflight/cell_checks.hpp"
#include "app/preflight/repository_guard.hpp"
#include "app/preflight/sharing.hpp"
#include "run/log/masker.hpp"
#include "run/prepare/refusals.hpp"

namespace wheelmill::app {
namespace {

using plan::Effect;
using plan::Obstacle;

constexpr std::array cell_checks{check_runner,   check_container_options, check_logins, check_docker,
                                 check_programs, check_toolchains,        check_network};

// Merges the obstacles that several cells have in common.
class ObstacleList {
 public:
  // `found` are the obstacles of one cell, or obstacles that belong to no cell.
  void add(std::vector<Obstacle> found) {
    std::set<size_t> counted;
    for (auto& obstacle : found) {
      const auto& error = obstacle.error;
      const auto [entry, is_new] = positions_.try_emplace(
          {error.file, error.span.line, error.span.column, error.message}, all_.size());
      const bool is_counted = !counted.insert(entry->second).second;
      if (is_new) {
        all_.push_back(std::move(obstacle));
        continue;
      }
      auto& merged = all_[entry->second];
      merged.effect = std::min(merged.effect, obstacle.effect);
      if (!is_counted) merged.cells += obstacle.cells;
    }
  }

  void add(const std::string& kind, bool is_certain, const std::vector<Error>& errors) {
    for (const auto& error : errors) add({{kind, is_certain ? Effect::stops : Effect::may_stop, error}});
  }

  std::vector<Obstacle> finish(const run::Masker& masker) && {
    std::ranges::stable_sort(all_, {}, [](const Obstacle& one) { return std::tie(one.effect, one.kind); });
    for (auto& obstacle : all_) {
      for (auto* text : {&obstacle.error.message, &obstacle.error.help, &obstacle.replacement})
        *text = masker.mask_pieces(*text);
      for (auto& flag : obstacle.flags) flag = masker.mask(flag);
    }
    return std::move(all_);
  }

 private:
  std::vector<Obstacle> all_;
  std::map<std::tuple<std::string, int, int, std::string>, size_t> positions_;
};

// A call that cannot be planned fails in the run. A workflow that has not been read may have any obstacle.
void add_call_obstacles(const Preparation& prepared, const plan::PlacedJob& placed, ObstacleList& obstacles) {
  for (const auto& call : placed.planned->calls) {
    if (call.plan) continue;
    auto error = call.plan.error();
    const bool is_unread = !call.is_read && error.file.empty();
    if (is_unread) error.message = "the called workflow has not been read: " + error.message;
    if (error.file.empty()) error = Failure(error).in(placed.file()).at(placed.job().call->uses.span).error();
    const bool is_certain = placed.is_certain() && (!is_unread || prepared.options.job_spec.offline);
    obstacles.add({{"call", is_certain ? Effect::stops : Effect::may_stop, error, {}, {}, 1}});
  }
}

void add_run_obstacles(const Preparation& prepared, ObstacleList& obstacles) {
  for (const auto& error : prepared.obstacles_outside_jobs()) {
    Obstacle obstacle{"run", Effect::stops, error};
    const auto repository = prepared.runs_no_job() ? repository_wanted_by_jobs(prepared) : "";
    if (!repository.empty()) obstacle.flags = {flag_with_value("--repository", repository)};
    obstacles.add({std::move(obstacle)});
  }
}

}  // namespace

Preflight run_preflight(const Preparation& prepared, const check::AxisNames& axes) {
  ObstacleList obstacles;
  add_run_obstacles(prepared, obstacles);
  PreflightCache cache(prepared);
  std::vector<check::CompilingCell> compiling;
  bool has_native_cell = false;
  const auto jobs = plan::all_jobs(prepared.plan);
  for (const auto& placed : jobs) {
    if (placed.planned->outlook == plan::Outlook::skipped) continue;
    obstacles.add("unsupported", placed.callers_are_certain,
                  run::find_unsupported(placed.file(), placed.job(), prepared.options));
    add_call_obstacles(prepared, placed, obstacles);
    if (placed.job().call) continue;
    for (const auto& cell : placed.planned->cells) {
      ExaminedCell examined(prepared, cache, placed, cell);
      has_native_cell |= !examined.is_foreign;
      for (const auto check : cell_checks) check(examined);
      if (compiles_through_cache(examined))
        compiling.push_back({&placed, &cell, examined.container + images_with_cache(examined).value_or("")});
      obstacles.add(std::move(examined.obstacles));
    }
  }

  auto groups = check::kernel_groups(compiling, axes);
  if (!groups.empty() && prepared.source.is_repository) {
    auto kernels = find_python_bound_kernels(prepared.source.directory);
    if (kernels.are_all) groups.clear();
    obstacles.add(std::move(kernels.obstacles));
  }
  auto found = std::move(obstacles).finish(run::masker_of(prepared.options.secrets));
  // If every cell is for another system, --only-runnable would leave nothing to run.
  for (auto& obstacle : found) {
    if (!has_native_cell && obstacle.kind == "runner") obstacle.flags.clear();
  }
  return {std::move(found), std::move(groups)};
}

}  // namespace wheelmill::app
