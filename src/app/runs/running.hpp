// Runs a prepared workflow and records it: takes a snapshot of the source, saves the recipe, starts the
// scheduler, and writes the events to the history.
//
// The caller shows the progress through a `RunFrontEnd`, so this code does not depend on a terminal.
#pragma once

#include "app/runs/past_run.hpp"
#include "app/runs/recipes.hpp"
#include "report/view.hpp"
#include "store/runs/recipe.hpp"

namespace wheelmill::app {

struct Rerun {
  const OpenRun& run;
  const store::Recipe& recipe;
  // Keep the cells that succeeded. The rerun is then a new attempt of the same run, as on GitHub.
  bool resumes = false;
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
