// From a command line to a finished run: shows its progress, records it, and sums it up.
#pragma once

#include "cli/options/arguments.hpp"
#include "cli/past_run.hpp"
#include "store/runs/recipe.hpp"

namespace wheelmill::cli {

struct Rerun {
  const OpenRun& run;
  const store::Recipe& recipe;
  bool keeps_finished = false;  // It is then a further attempt at the same run, as on GitHub.
};

// Returns the exit status.
Result<int> run_workflow(const Arguments& arguments, const Rerun* rerun = nullptr);

}  // namespace wheelmill::cli
