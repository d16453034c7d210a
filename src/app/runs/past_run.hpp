// A run from the history, and the choice of its jobs: what the commands that look back have in common.
#pragma once

#include "app/config/settings.hpp"
#include "report/html/page.hpp"
#include "report/html/stored_run.hpp"
#include "report/terminal/history_view.hpp"

namespace wheelmill::app {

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

}  // namespace wheelmill::app
