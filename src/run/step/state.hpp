// What a job, a list of steps and a step know while they run.
#pragma once

#include <memory>
#include <optional>

#include "run/job/job_actions.hpp"
#include "run/job/job_watch.hpp"
#include "run/log/matchers.hpp"

namespace wheelmill::run {

struct StepState;

// The job's own list of steps, or one run of a composite action's.
struct Frame {
  json::Object github;
  Home home;
  std::string path;                   // The ids of the steps around it, each with a slash.
  std::optional<json::Value> inputs;  // A composite action's.
  StringMap env;                      // Of the steps around it.
  json::Value steps = json::Object{};
  std::stop_token interrupt;  // Ends every step in it: a time limit around it, or a `cancel` step.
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

// One thread uses it. A background step works on a copy, whose changes are taken over when it is waited for.
struct JobState {
  Shared& shared;
  JobSession& session;
  JobLog& log;
  JobActions& actions;
  JobWatch& watch;
  std::stop_token cancel;
  expr::Scope scope;  // Without the contexts that change from step to step.
  StringMap run_defaults;
  bool debug = false;  // ACTIONS_STEP_DEBUG.

  StringMap env;  // The workflow's and the job's, and what steps have exported.
  Strings path;   // What steps have added, the latest last.
  std::vector<Task> post_steps;
  Matchers matchers;
  store::Conclusion status = store::Conclusion::success;
  std::string reason;                   // For the first failure.
  std::optional<FailureContext> scene;  // Of the first failure.
  bool echo_commands = false;           // `::echo::on`.
  std::string resume_token;             // While `::stop-commands::` holds.

  // Sets one of `variables`. On Windows, one whose name differs only in case is the same, and keeps its name.
  void set_variable(StringMap& variables, const std::string& name, std::string value) const;
  void export_variable(const std::string& name, std::string value);
  void add_path(const std::string& directory);
};

struct StepState {
  JobState& job;
  const Task& task;
  std::shared_ptr<Instance> instance;
  json::Object github;
  StringMap own_env;  // Its own, and that of the steps around it.
  StringMap env;      // The same, over the job's.
  expr::Scope scope;

  std::stop_token interrupt;  // Its frame's, or its own time limit.
  std::stop_token stop;       // That, or a cancellation that its condition does not outlast.
  std::string directory;      // Of a `run` step.
  json::Object outputs;
  bool command_failed = false;
};

json::Value env_context(const JobState& job, const StringMap& env);

// The contexts as they now are. `status` is what success() and failure() go by.
expr::Scope current_scope(const JobState& job, const Frame& frame, const json::Object& github,
                          const StringMap& env, store::Conclusion status);

}  // namespace wheelmill::run
