#include "report/html/run_page.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "report/html/markdown.hpp"
#include "report/html/packed_log.hpp"
#include "report/html/tables.hpp"
#include "report/model/first_error.hpp"
#include "report/terminal/summary.hpp"

namespace wheelmill::report {
namespace {

int64_t now_ms() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

// A killed run has no end time. Its logs may have been written long after its last event, so their
// modification times are used.
Timeline timeline_of(const StoredRun& run) {
  if (run.tally.end) return make_timeline(run.events);
  if (run.tally.is_running) return make_timeline(run.events, now_ms());
  int64_t written_ns = 0;
  for (const auto& job : run.tally.jobs)
    written_ns =
        std::max(written_ns, file_info(run.directory.log_file(job.cell)).value_or(FileInfo{}).modified_ns);
  return make_timeline(run.events, written_ns / 1'000'000);
}

json::Value error_data(const StoredRun& run, const JobTally& job) {
  if (state_of(job.finished, false) != "failure" || !job.started) return {};
  const auto error = first_error_in_file(run.directory.log_file(job.cell), job.failed_step());
  if (!error) return {};
  return json::Object{{"line", error->line_number - 1},
                      {"lines", json::array_of(error->lines)},
                      {"signature", error->signature()}};
}

class RunPageWriter {
 public:
  RunPageWriter(const StoredRun& run, const FindRun& find, Page page)
      : run_(run), find_(find), page_(std::move(page)), timeline_(timeline_of(run)) {}

  Result<> write(bool is_served) {
    const auto& tally = run_.tally;
    json::Array cells;
    for (size_t i = 0; i < tally.jobs.size(); ++i) cells.push_back(TRY(cell_data(i)));
    json::Array replaced;
    for (const auto& one : tally.replaced) replaced.emplace_back(store::describe(one));
    const auto& start = tally.start;
    const int64_t started_ms = run_.events.empty() ? now_ms() : run_.events.front().time_ms;
    const json::Object run{{"title", start.title},
                           {"event", start.event},
                           {"ref", start.ref},
                           {"commit", start.commit},
                           {"uncommitted_changes", start.uncommitted_changes},
                           {"folder", start.directory},
                           {"resumes", start.resumes},
                           {"started", started_ms}};
    const auto& path = timeline_.critical_path;
    return page_.finish(json::Object{{"run", run},
                                     {"summary", summary_json(tally)},
                                     {"written", now_ms()},
                                     {"served", is_served},
                                     {"seconds", timeline_.seconds},
                                     {"can_go_on", !tally.is_running && tally.has_work_left()},
                                     {"cells", std::move(cells)},
                                     {"critical_path", json::Array(path.begin(), path.end())},
                                     {"workers", workers_data(run_.events, started_ms)},
                                     {"grids", grids_data(tally)},
                                     {"sources", sources_data(run_.events)},
                                     {"python_bound", costs_data(tally.python_bound)},
                                     {"uncached", costs_data(tally.uncached)},
                                     {"files", files_data(tally)},
                                     {"replaced", std::move(replaced)}});
  }

 private:
  struct Earlier {
    std::optional<StoredRun> run;
    Timeline timeline;
  };

  // A cell in the run that executed it, and so has its log. For a kept cell, that is an earlier run.
  struct ExecutedCell {
    const StoredRun& run;
    const JobTally& job;
    const CellTimes& times;
  };

  ExecutedCell executed_cell(size_t number) {
    const auto& job = run_.tally.jobs[number];
    if (job.finished && !job.finished->kept_from.empty()) {
      const auto& [run, timeline] = earlier(job.finished->kept_from);
      for (size_t i = 0; run && i < run->tally.jobs.size(); ++i) {
        if (run->tally.jobs[i].cell.key == job.cell.key) return {*run, run->tally.jobs[i], timeline.cells[i]};
      }
    }
    return {run_, job, timeline_.cells[number]};
  }

  const Earlier& earlier(const std::string& id) {
    if (const auto known = earlier_.find(id); known != earlier_.end()) return known->second;
    auto run = find_(id);
    auto timeline = run ? timeline_of(*run) : Timeline{};
    return earlier_.emplace(id, Earlier{std::move(run), std::move(timeline)}).first->second;
  }

  Result<json::Value> cell_data(size_t number) {
    const auto [run, job, work] = executed_cell(number);
    auto log = TRY(pack_log(page_, run.directory.log_file(job.cell), job, work.steps, run.tally.is_running));
    log.set("is_earlier", &run != &run_);
    json::Value summary;
    if (const auto path = run.directory.summary_file(job.cell); is_file(path)) {
      const auto markdown = TRY(read_file(path));
      summary = TRY(page_.pack(markdown_to_html(markdown)));
    }
    const auto& times = timeline_.cells[number];
    json::Array steps;
    for (const auto& step : times.steps)
      steps.emplace_back(json::Object{{"name", step.name}, {"start", step.start}, {"seconds", step.seconds}});
    return json::Object{{"queued", times.queued},
                        {"start", times.start ? json::Value(*times.start) : json::Value()},
                        {"end", times.end},
                        {"steps", std::move(steps)},
                        {"log", std::move(log)},
                        {"summary", summary},
                        {"error", error_data(run, job)}};
  }

  const StoredRun& run_;
  const FindRun& find_;
  Page page_;
  Timeline timeline_;
  std::map<std::string, Earlier> earlier_;
};

}  // namespace

Result<> write_run_page(const StoredRun& run, const FindRun& find, bool is_served, PageSink sink) {
  auto page = TRY(Page::begin(PageKind::run, std::move(sink)));
  return RunPageWriter(run, find, std::move(page)).write(is_served);
}

}  // namespace wheelmill::report
