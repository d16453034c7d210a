// Everything that is stored about a run, loaded together as the input of its HTML report.
#pragma once

#include "report/model/tally.hpp"
#include "store/runs/history.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::report {

struct StoredRun {
  store::RunDirectory directory;
  std::vector<store::PastEvent> events;
  Tally tally;
};

}  // namespace wheelmill::report
