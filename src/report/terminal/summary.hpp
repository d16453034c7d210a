// What a run prints first and last.
#pragma once

#include "report/terminal/board.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::report {

std::string format_start(const store::RunStarted& start);

struct SummaryForm {
  bool logs_were_printed = false;
  std::optional<Window> window;  // That of the live view.
};

// Each cell's result and time, the compiles, the artifacts, the first errors, the notes, and where the logs
// are.
std::string format_summary(const Tally& tally, const store::RunDirectory& directory,
                           const SummaryForm& form = {});

json::Value artifacts_json(const Tally& tally);
// The document of `run --json`.
json::Value summary_json(const Tally& tally);

}  // namespace wheelmill::report
