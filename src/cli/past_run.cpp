#include "cli/past_run.hpp"

#include "base/files.hpp"
#include "cli/options/workflow_file.hpp"
#include "report/html/run_page.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::cli {
namespace {

Result<std::string> latest_run(store::History& history) {
  auto runs = TRY(history.list(root_around(TRY(current_directory())), 1));
  if (runs.empty()) runs = TRY(history.list("", 1));
  if (runs.empty()) return fail("there has been no run").help("`wheelmill run` starts one");
  return runs.front().start.id;
}

}  // namespace

Result<> OpenRun::refresh() {
  // Asked first: once it has ended, all its events are there.
  tally.is_running = directory.is_running();
  for (auto& past : TRY(history.events(directory.id(), events.empty() ? 0 : events.back().number))) {
    tally.add(past.event);
    events.push_back(std::move(past));
  }
  // A full disk may have kept the last events out of the history.
  if (!tally.is_running && !tally.end)
    tally.end = store::read_run_end(join_path(settings.runs_directory, directory.id()));
  return {};
}

Result<OpenRun> open_run(const std::string& id) {
  auto settings = TRY(load_settings());
  auto history = TRY(store::History::open(settings.runs_directory));
  const auto chosen = id.empty() || id == "latest" ? TRY(latest_run(history)) : id;
  const auto unknown = [&] { return fail("there is no run {}", id).help("`wheelmill runs` lists them"); };
  if (!parse_integer(chosen) || !is_directory(join_path(settings.runs_directory, chosen))) return unknown();
  auto directory = TRY(store::RunDirectory::open(settings.runs_directory, chosen));
  OpenRun run{{std::move(directory)}, std::move(settings), std::move(history)};
  TRY(run.refresh());
  if (run.events.empty() && !run.tally.is_running) return unknown();
  return run;
}

Result<std::vector<report::ListedRun>> listed_runs(size_t most) {
  const auto settings = TRY(load_settings());
  auto history = TRY(store::History::open(settings.runs_directory));
  std::vector<report::ListedRun> runs;
  for (auto& run : TRY(history.list("", most))) {
    const auto directory = store::RunDirectory::open(settings.runs_directory, run.start.id);
    runs.push_back({std::move(run), directory && directory->is_running()});
  }
  return runs;
}

Result<> write_report(const OpenRun& run, bool is_served, report::PageSink sink) {
  const auto find = [](const std::string& id) -> std::optional<report::StoredRun> {
    auto earlier = open_run(id);
    if (!earlier) return std::nullopt;
    return report::StoredRun{std::move(earlier->directory), std::move(earlier->events),
                             std::move(earlier->tally)};
  };
  return report::write_run_page(run, find, is_served, std::move(sink));
}

std::vector<Option> RunAndJob::options() {
  return {{"run", "RUN", "A run's number; by default the latest", &run},
          {"job,-j,--job", "JOB", "A job's id, a cell's name, or after RUN a cell's number", &job}};
}

RunAndJob RunAndJob::sorted() const {
  return job.empty() && run != "latest" && !parse_integer(run) ? RunAndJob{"", run} : *this;
}

bool is_chosen(const store::JobQueued& cell, const std::string& choice) {
  return choice.empty() || choice == std::to_string(cell.job + 1) || choice == cell.name ||
         equal_ignoring_case(choice, cell.id) || cell.id.starts_with(choice + "/") ||
         cell.id.ends_with("/" + choice);
}

Failure no_such_job(const report::Tally& tally, const std::string& choice) {
  std::vector<const report::JobTally*> cells;
  cells.reserve(tally.jobs.size());
  for (const auto& job : tally.jobs) cells.push_back(&job);
  return fail("run {} has no job \"{}\"", tally.start.id, choice).help("its cells are {}", list_cells(cells));
}

std::string list_cells(const std::vector<const report::JobTally*>& cells) {
  constexpr size_t most = 12;
  Strings items;
  for (const auto* job : cells) {
    if (items.size() < most)
      items.push_back(fmt::format("{} \"{}\"", job->cell.job + 1, report::printable(job->cell.name)));
  }
  return join(items, ", ") + (cells.size() > most ? fmt::format(" and {} more", cells.size() - most) : "");
}

}  // namespace wheelmill::cli
