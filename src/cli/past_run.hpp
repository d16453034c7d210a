// A run from the history, and the choice of its jobs: what the commands that look back have in common.
#pragma once

#include "cli/config/settings.hpp"
#include "cli/options/command.hpp"
#include "report/html/page.hpp"
#include "report/html/stored_run.hpp"
#include "report/terminal/history_view.hpp"

namespace wheelmill::cli {

struct OpenRun : report::StoredRun {
  Settings settings;
  store::History history;

  // Takes in the events since the last call.
  Result<> refresh();
};

// `id` is a number, or empty or "latest" for the latest run of the repository here, or else of any.
Result<OpenRun> open_run(const std::string& id);
// The newest first.
Result<std::vector<report::ListedRun>> listed_runs(size_t most);
// As in write_run_page.
Result<> write_report(const OpenRun& run, bool is_served, report::PageSink sink);

// The arguments `[RUN] [JOB]`. A job's id does not start with a digit, so RUN may be left out before it.
struct RunAndJob {
  std::string run;
  std::string job;

  std::vector<Option> options();
  RunAndJob sorted() const;
};

// `choice` is a job's id, a cell's name, or a cell's number from 1. Empty fits all.
bool is_chosen(const store::JobQueued& cell, const std::string& choice);
Failure no_such_job(const report::Tally& tally, const std::string& choice);
// `2 "build (3.12)"`, between commas.
std::string list_cells(const std::vector<const report::JobTally*>& cells);

}  // namespace wheelmill::cli
