// Formats a run's first line and its final summary. The summary needs only the tally and the logs, so it can
// be printed again for a stored run.
#pragma once

#include "report/terminal/board.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::report {

std::string format_start(const store::RunStarted& start);

struct SummaryForm {
  bool logs_were_printed = false;
  std::optional<Window> window;  // The live view's window, if there was a live view.
};

// The summary has each cell's result and time, the compile counts, the artifacts, the first errors, the
// notes, and the location of the logs.
std::string format_summary(const Tally& tally, const store::RunDirectory& directory,
                           const SummaryForm& form = {});

json::Value artifacts_json(const Tally& tally);
// Returns the document that `run --json` prints.
json::Value summary_json(const Tally& tally);

}  // namespace wheelmill::report
