// All that is kept of a run.
#pragma once

#include "report/tally.hpp"
#include "store/history.hpp"
#include "store/run_folder.hpp"

namespace wheelmill::report {

struct StoredRun {
  store::RunFolder folder;
  std::vector<store::PastEvent> events;
  Tally tally;
};

}  // namespace wheelmill::report
