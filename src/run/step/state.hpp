// The state of a running job, at three levels: the job (JobState), a list of steps (Frame) and one step
// (StepState).
//
// The levels are separate because a composite action has its own `steps` and `inputs` contexts, but shares
// the job's environment variables and PATH.
#pragma once

#include <memory>
#include <optional>

#include "run/job/job_actions.hpp"
#include "run/job/job_watch.hpp"
#include "run/log/matchers.hpp"

namespace wheelmill::run {

struct StepState;

// One list of steps that is running: the job's own steps, or one use of a composite action.
struct Frame {
  json::Object github;
  OriginRepository origin;
  std::string path;                   // The ids of the enclosing steps, each followed by a slash.
  std::optional<json::Value> inputs;  // Set only in a composite action.
  StringMap env;                      // The `env` of the enclosing steps.
  json::Value steps = json::Object{};
  // Stops every step in the frame. It fires on an enclosing time limit or on a `cancel` step.
  std::stop_token interrupt;
};

enum class Stage { pre, main, post };

// One stage of one step.
struct Task {
  std::shared_ptr<Frame> frame;
  const workflow::Step* step = nullptr;
  std::function<Result<>(StepState&)> body;
  Stage stage = Stage::main;
  const workflow::Template* condition = nullptr;  // Null means always().
};

// Only one thread uses a JobState. A background step works on a copy, and its changes are merged when the job
// waits for it.
struct JobState {
  Shared& shared;
  JobSession& session;
  JobLog& log;
  JobActions& actions;
  JobWatch& watch;
  std::stop_token cancel;
  StringMap cache_variables;  // They connect the job's compiles to the remote store.
  expr::Scope scope;          // Without the contexts that change from step to step.
  StringMap run_defaults;
  bool debug = false;  // ACTIONS_STEP_DEBUG.

  StringMap env;  // The `env` of the workflow and the job, and the variables that steps exported.
  Strings path;   // The directories that steps added to PATH, with the latest last.
  std::vector<Task> post_steps;
  Matchers matchers;
  store::Conclusion status = store::Conclusion::success;
  std::string reason;                             // Describes the first failure.
  std::optional<FailureContext> failure_context;  // The state of the first failed step.
  bool echo_commands = false;                     // `::echo::on`.
  std::string resume_token;                       // Set while `::stop-commands::` is in effect.

  // Sets an entry in `variables`. On Windows, names ignore case, and an existing variable keeps its spelling.
  void set_variable(StringMap& variables, const std::string& name, std::string value) const;
  void export_variable(const std::string& name, std::string value);
  void add_path(const std::string& directory);
};

struct StepState {
  JobState& job;
  const Task& task;
  std::shared_ptr<ActionInstance> instance;
  json::Object github;
  StringMap own_env;  // The `env` of this step and of the enclosing steps.
  StringMap env;      // The job's environment variables, overridden by `own_env`.
  expr::Scope scope;

  std::stop_token interrupt;  // Fires on the frame's interrupt, or on the step's own time limit.
  std::stop_token stop;   // Fires on `interrupt`, or on a cancellation unless the step's `if` still holds.
  std::string directory;  // The working directory of a `run` step.
  json::Object outputs;
  bool command_failed = false;
};

json::Value env_context(const JobState& job, const StringMap& env);

// Returns the current expression contexts. `status` decides the values of success() and failure().
expr::Scope current_scope(const JobState& job, const Frame& frame, const json::Object& github,
                          const StringMap& env, store::Conclusion status);

}  // namespace wheelmill::run
