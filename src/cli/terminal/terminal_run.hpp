// Runs a workflow for `run` and `rerun`. It connects app/runs/running.hpp to the terminal: signals, the
// progress view, the summary and the exit status.
#pragma once

#include "app/runs/running.hpp"

namespace wheelmill::cli {

// Returns the exit status.
Result<int> run_in_terminal(const app::Arguments& arguments, const app::Rerun* rerun = nullptr);

}  // namespace wheelmill::cli
