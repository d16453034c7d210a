#include "app/preflight/compute.hpp"

#include <algorithm>

#include "app/preflight/cell_checks.hpp"
#include "app/runs/running.hpp"
#include "base/files.hpp"
#include "report/terminal/table.hpp"
#include "run/prepare/runnable.hpp"

namespace wheelmill::app {
namespace {

constexpr size_t shown_log_lines = 20;

// Returns why the job is too costly to run for a plan, or an empty string if it is cheap.
std::string why_not_cheap(const Preparation& prepared, const plan::PlacedJob& placed, PreflightCache& cache) {
  const auto& planned = *placed.planned;
  if (!planned.left_out.empty()) return "has no runner";
  if (planned.outlook == plan::Outlook::skipped) return {};
  if (planned.cells.size() != 1 || planned.unfiltered_cells.size() > 1) return "has a matrix";
  if (placed.job().call) return planned.calls.front().plan ? "" : "calls a workflow that has not been read";
  const ExaminedCell cell(prepared, cache, placed, planned.cells.front());
  if (!cell.runner || cell.os != "Linux") return "has no Linux runner";
  if (!cell.container.empty() || placed.job().services || std::ranges::any_of(cell.steps, starts_containers))
    return "uses containers";
  return cell.builds() ? "builds" : "";
}

// The jobs that decide which cells there are. A condition counts only if it may read a job's outputs.
plan::JobIds find_awaited(const std::vector<plan::PlacedJob>& jobs) {
  plan::JobIds awaited;
  plan::JobIds in_conditions;
  for (const auto& placed : jobs) {
    awaited.merge(plan::awaited_for_cells(*placed.planned));
    if (placed.planned->outlook == plan::Outlook::undecided &&
        placed.job().condition.text.contains("outputs"))
      in_conditions.merge(placed.planned->unknowns.awaited_by(placed.job().condition));
  }
  awaited.merge(in_conditions);
  return awaited;
}

// Changes a preparation for the run of the computing jobs, and changes it back when it is destroyed.
class Confinement {
 public:
  Confinement(Preparation& prepared, const std::string& scratch)
      : prepared_(prepared), settings_(prepared.settings), options_(prepared.options) {
    prepared.settings.runs_directory = scratch + "/runs";
    prepared.settings.releases_directory = scratch + "/releases";
    auto& options = prepared.options;
    // In the real concurrency groups, these jobs could cancel a run that is in progress.
    options.groups_directory = scratch + "/groups";
    options.job_spec.max_kept_jobs = 0;
    for (auto& mount : options.job_spec.mounts) mount.writable = false;
    options.runners.usual = {.gpus = agent::GpuRequest()};
    for (auto& [label, runner] : options.runners.mapped) runner.offer = options.runners.usual;
    // A called workflow must not be refused for the labels of jobs that will not run.
    options.selection.why_left_out = run::without_runner(options.runners);
  }
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement() {
    prepared_.settings = std::move(settings_);
    prepared_.options = std::move(options_);
  }

 private:
  Preparation& prepared_;
  Settings settings_;
  run::Options options_;
};

class ProgressView final : public report::View {
 public:
  explicit ProgressView(const Notify& notify) : notify_(notify) {}

  void show(const store::Event& event) override {
    if (const auto* queued = std::get_if<store::JobQueued>(&event)) ids_.push_back(queued->id);
    if (const auto* started = std::get_if<store::JobStarted>(&event))
      notify_(fmt::format("Running {} in the sandbox\n", report::printable(ids_[started->job])));
    if (const auto* note = std::get_if<store::Note>(&event); note != nullptr && note->passing)
      notify_(report::printable(note->text) + "\n");
  }

 private:
  const Notify& notify_;
  Strings ids_;
};

// One run of the computing jobs.
struct Round {
  plan::JobResults results;
  std::vector<Error> failures;
  std::string log_ends;  // Of the jobs that did not fail.
};

std::string end_of_log(const report::JobTally& job, const store::RunDirectory& directory) {
  const auto log = read_file(directory.log_file(job.cell)).value_or("");
  const auto lines = split_lines(log);
  std::string text;
  for (size_t i = lines.size() - std::min(lines.size(), shown_log_lines); i < lines.size(); ++i)
    text += fmt::format("[{}] {}\n", job.cell.id, report::printable(lines[i]));
  return text;
}

void read_outcomes(const Preparation& prepared, const report::Tally& tally,
                   const store::RunDirectory& directory, Round& round) {
  for (const auto& job : tally.jobs) {
    if (!job.finished || job.finished->conclusion != store::Conclusion::failure) {
      round.log_ends += end_of_log(job, directory);
      continue;
    }
    round.failures.push_back(
        fail("cannot compute a matrix, because {} failed: {}", job.cell.id, job.finished->reason).error());
    prepared.notify(end_of_log(job, directory));
  }
}

Result<Round> run_only(const plan::JobIds& ids, const Arguments& arguments, Preparation& prepared,
                       const run::Interruption& interruption) {
  const auto scratch = TRY(TemporaryDirectory::create());
  const Confinement confinement(prepared, scratch.path());
  Round round;
  const RunFrontEnd front_end{
      .interruption = interruption,
      .save_options = [](const Arguments&) { return SavedOptions(); },
      .make_view =
          [&](const store::RunDirectory&, run::Request& request) {
            request.only_jobs = ids;
            request.results = &round.results;
            return std::make_unique<ProgressView>(prepared.notify);
          },
      .show_summary = [&](const report::Tally& tally, const store::RunDirectory& directory) -> Result<> {
        read_outcomes(prepared, tally, directory, round);
        return {};
      }};
  auto without_store = arguments;
  without_store.remote.url = "none";
  TRY(run_prepared(without_store, prepared, nullptr, front_end));
  return round;
}

}  // namespace

ComputingJobs find_computing_jobs(const Preparation& prepared) {
  const auto jobs = plan::all_jobs(prepared.plan);
  PreflightCache cache(prepared);
  ComputingJobs found;
  for (const auto& id : find_awaited(jobs)) {
    auto needed = plan::with_needed_jobs(jobs, {id});
    std::string refusal;
    for (const auto& placed : jobs) {
      if (!refusal.empty() || !plan::includes_job(needed, placed.id)) continue;
      if (const auto reason = why_not_cheap(prepared, placed, cache); !reason.empty())
        refusal = fmt::format("--compute does not run {}, because {} {}", id,
                              placed.id == id ? "it" : placed.id, reason);
    }
    if (refusal.empty()) {
      found.cheap.merge(needed);
    } else {
      found.refusals.push_back(std::move(refusal));
    }
  }
  return found;
}

Result<Computed> compute_matrices(const Arguments& arguments, Preparation& prepared,
                                  const run::Interruption& interruption) {
  TRY(prepared.make_plan({}, Fetching::network));
  Computed computed;
  // A computed matrix may lead to a called workflow that computes another. A job's artifacts do not outlive a
  // round, so each round runs the earlier jobs again.
  while (computed.failures.empty() && !interruption.cancel.stop_requested()) {
    auto ids = find_computing_jobs(prepared).cheap;
    if (std::ranges::includes(computed.ran, ids)) break;
    computed.ran.merge(ids);
    auto round = TRY(run_only(computed.ran, arguments, prepared, interruption));
    computed.failures = std::move(round.failures);
    const auto planned = prepared.make_plan(round.results, Fetching::network);
    // `echo "matrix=$(command)"` succeeds even if the command fails, and only the log says why.
    if (!planned) prepared.notify(round.log_ends);
    TRY(planned);
  }
  return computed;
}

}  // namespace wheelmill::app
