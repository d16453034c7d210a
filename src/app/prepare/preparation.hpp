// Turns the arguments into a plan: loads the settings and the workflow, inspects the source, chooses the
// event, and expands the jobs.
//
// `plan` and `run` both start here, so `plan` shows exactly what `run` would do.
#pragma once

#include <memory>

#include "app/notify.hpp"
#include "app/prepare/arguments.hpp"
#include "app/prepare/workflow_file.hpp"
#include "run/prepare/github_context.hpp"
#include "store/runs/recipe.hpp"
#include "workflow/load.hpp"

namespace wheelmill::app {

// Where the planner may read the called workflows of other repositories. `--offline` still applies.
enum class Fetching { mirrors_only, network };

// The members refer to each other, so a Preparation must not be copied or moved.
struct Preparation {
  const store::Recipe* earlier = nullptr;
  Notify notify;
  Settings settings;
  run::Options options;
  StringMap mirrors;
  WorkflowFile file;
  store::Definition definition;
  run::Replacements replacements;
  workflow::LoadedWorkflow loaded;  // With the replacements from wheelmill.toml applied.
  store::Source source;
  Strings private_files;  // These files stay out of the source snapshot.
  run::TriggerContext trigger_context{loaded.workflow, source};
  std::string
      run_number;  // The number of this run. For a resumed run, `github.run_id` is the first attempt's.
  int64_t started_ms = 0;  // When this attempt of the run started.
  json::Value variables;
  plan::Plan plan;
  std::optional<run::Callees> callees;

  // The `github`, `inputs` and `vars` contexts, from the current values of the members.
  expr::Scope scope() const;
  // Sets `plan`, from the results of the jobs that have already run.
  Result<> make_plan(const plan::JobResults& results = {}, Fetching fetching = Fetching::mirrors_only);
  // The problems that would prevent `run` from starting.
  std::vector<Error> obstacles() const;
  // Those of the obstacles that belong to no job.
  std::vector<Error> obstacles_outside_jobs() const;
  bool runs_no_job() const;
  // Sends an error or warning to `notify`, with secrets masked. It quotes the line if the error is in the
  // workflow or in wheelmill.toml.
  void report(const Error& error, std::string_view severity = "error") const;
};

// Returns null after it has sent the errors to `notify`. With `earlier`, it uses the source and the files of
// that run.
std::unique_ptr<Preparation> prepare(const Arguments& given, const Notify& notify,
                                     const store::Recipe* earlier = nullptr);

}  // namespace wheelmill::app
