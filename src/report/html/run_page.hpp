// A run's report: one page that needs no other file.
#pragma once

#include "report/html/page.hpp"
#include "report/html/stored_run.hpp"

namespace wheelmill::report {

// Nothing for a run that is gone.
using FindRun = std::function<std::optional<StoredRun>(const std::string& id)>;

// `find` gives the earlier runs that hold the logs of kept cells. A page that is served links to the others.
Result<> write_run_page(const StoredRun& run, const FindRun& find, bool is_served, PageSink sink);

}  // namespace wheelmill::report
