// Opens a run from the history, for the commands that show or repeat runs. The run may still be running in
// another process.
#pragma once

#include "app/config/settings.hpp"
#include "report/html/page.hpp"
#include "report/html/stored_run.hpp"
#include "report/terminal/history_view.hpp"

namespace wheelmill::app {

struct OpenRun : report::StoredRun {
  Settings settings;
  store::History history;

  // Reads the events that were recorded since the last call.
  Result<> refresh();
};

// `id` is a run number. Empty or "latest" means the latest run of the current repository or, if that has
// none, of any repository.
Result<OpenRun> open_run(const std::string& id);
// Lists at most `most` runs, newest first.
Result<std::vector<report::ListedRun>> listed_runs(size_t most);
// Writes the run's HTML report. See report::write_run_page.
Result<> write_report(const OpenRun& run, bool is_served, report::PageSink sink);

}  // namespace wheelmill::app
