#include "app/runs/past_run.hpp"

#include "app/prepare/workflow_file.hpp"
#include "base/files.hpp"
#include "report/html/run_page.hpp"

namespace wheelmill::app {
namespace {

Result<std::string> latest_run(store::History& history) {
  auto runs = TRY(history.list(root_around(TRY(current_directory())), 1));
  if (runs.empty()) runs = TRY(history.list("", 1));
  if (runs.empty()) return fail("there are no runs yet").help("`wheelmill run` starts one");
  return runs.front().start.id;
}

}  // namespace

Result<> OpenRun::refresh() {
  // Check this before reading the events: if the run has ended, the history then has all of them.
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
  const auto unknown = [&] { return fail("there is no run {}", id).help("`wheelmill runs` lists the runs"); };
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

}  // namespace wheelmill::app
