// The list of runs as a page, in which each links to its report beside it.
#pragma once

#include "report/html/page.hpp"
#include "report/terminal/history_view.hpp"

namespace wheelmill::report {

Result<> write_history_page(const std::vector<ListedRun>& runs, bool has_older, PageSink sink);

}  // namespace wheelmill::report
