#include "report/html/history_page.hpp"

namespace wheelmill::report {

Result<> write_history_page(const std::vector<ListedRun>& runs, bool has_older, PageSink sink) {
  auto data = runs_json(runs).object();
  data.set("older", has_older);
  return TRY(Page::begin(PageKind::history, std::move(sink))).finish(std::move(data));
}

}  // namespace wheelmill::report
