// Writes a run's HTML report. It is a single file that includes the logs, so that it can be shared and opened
// without a server.
#pragma once

#include "report/html/page.hpp"
#include "report/html/stored_run.hpp"

namespace wheelmill::report {

// Returns nullopt for a run that has been deleted.
using FindRun = std::function<std::optional<StoredRun>(const std::string& id)>;

// `find` looks up the earlier runs that have the logs of cells kept by `rerun`. With `is_served`, the page
// links to the list of runs.
Result<> write_run_page(const StoredRun& run, const FindRun& find, bool is_served, PageSink sink);

}  // namespace wheelmill::report
