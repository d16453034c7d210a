// From a command line to a finished run: shows its progress, records it, and sums it up.
#pragma once

#include "app/runs/past_run.hpp"
#include "app/runs/recipes.hpp"
#include "report/view.hpp"
#include "store/runs/recipe.hpp"

namespace wheelmill::app {

struct Rerun {
  const OpenRun& run;
  const store::Recipe& recipe;
  bool resumes = false;  // It is then a further attempt at the same run, as on GitHub.
};

// The parts of a run that depend on the user interface.
struct RunFrontEnd {
  run::Interruption interruption;
  SaveOptions save_options;
  // Creates the view that shows the run's events. It may set the request's `on_failure`.
  std::function<std::unique_ptr<report::View>(const store::RunDirectory&, run::Request&)> make_view;
  // Called when the run is recorded, and before the object cache is trimmed, which can be slow.
  std::function<Result<>(const report::Tally&, const store::RunDirectory&)> show_summary;
};

enum class RunOutcome { success, failure, cannot_start, interrupted };

// `rerun` is null for a new run.
Result<RunOutcome> run_prepared(const Arguments& arguments, Preparation& prepared, const Rerun* rerun,
                                const RunFrontEnd& front_end);

}  // namespace wheelmill::app
