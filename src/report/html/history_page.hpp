// Writes the list of runs as an HTML page. Each run has a relative link to its report, so the page works
// under any URL.
#pragma once

#include "report/html/page.hpp"
#include "report/terminal/history_view.hpp"

namespace wheelmill::report {

Result<> write_history_page(const std::vector<ListedRun>& runs, bool has_older, PageSink sink);

}  // namespace wheelmill::report
