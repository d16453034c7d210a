// Formats the list of past runs for the `runs` command, as a table or as JSON.
#pragma once

#include "store/runs/history.hpp"

namespace wheelmill::report {

struct ListedRun {
  store::PastRun run;
  bool is_running = false;
};

std::string format_runs(const std::vector<ListedRun>& runs);
json::Value runs_json(const std::vector<ListedRun>& runs);

}  // namespace wheelmill::report
