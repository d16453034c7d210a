// An Outline is a workflow or action prepared for the rules: matrices are expanded, each job's steps are in
// one flat list, and scripts are parsed. This work is done once per file instead of once per rule.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/script/script.hpp"
#include "check/types/known.hpp"
#include "workflow/load.hpp"
#include "workflow/model/action.hpp"

namespace wheelmill::check {

struct Cell {
  // A JSON null if the job has no matrix. Nullopt if the matrix is computed at run time.
  std::optional<json::Value> matrix;
  size_t index = 0;
  std::string_view os;  // The value of `runner.os`. Empty if the runner labels do not show it.

  Knowledge knowledge() const { return {.matrix = matrix, .job_index = index, .os = os}; }
};

struct StepView {
  const workflow::Step* step = nullptr;
  const workflow::RunStep* run = nullptr;
  const workflow::UsesStep* action = nullptr;
  // The `shell` that applies to the script. Null for the runner's default.
  const workflow::Template* shell = nullptr;
  Script script;

  // `name` must be in lower case, such as "actions/checkout".
  bool uses(std::string_view name) const;
  // Returns the value that the step passes for an input, or an absent Template. The name is case-insensitive.
  const workflow::Template& input(std::string_view name) const;
};

struct JobView {
  const workflow::Job* job = nullptr;
  std::vector<Cell> cells;  // Never empty.
  std::vector<StepView> steps;
  std::optional<Error> matrix_error;  // Set if a literal matrix cannot be expanded.
};

// An Outline points into the loaded file, which must outlive it.
struct Outline {
  const workflow::Diagnostics& loaded;
  const workflow::Workflow& workflow;
  std::vector<JobView> jobs;
  // Set for an action. `workflow` then has one job that holds the action's steps.
  const workflow::Action* action = nullptr;
  std::string directory;  // The action's directory. Empty for a workflow.
};

Outline outline_of(const workflow::LoadedWorkflow& loaded);

// A loaded action with its Outline. The members point into each other, so it cannot be copied or moved.
struct OutlinedAction {
  OutlinedAction(const std::string& file, std::string_view bytes, std::string directory);
  OutlinedAction(const OutlinedAction&) = delete;
  OutlinedAction& operator=(const OutlinedAction&) = delete;

  workflow::LoadedAction loaded;
  workflow::Workflow as_workflow;
  Outline outline;
};

// Returns "owner/name" or "owner/name/path", in lower case.
std::string action_name(const workflow::Uses& uses);
// Returns 4 for the ref "v4" or "v4.1.0", and nullopt for a branch or an unknown commit.
std::optional<int> major_version(const workflow::Uses& uses);

// Returns the runner labels in `runs-on`, each with the scalar that it comes from. Labels whose value is
// unknown before the run are omitted.
std::vector<std::pair<std::string, const workflow::Template*>> labels_of(const workflow::Job& job,
                                                                         const Cell& cell);
// Returns the `runner.os` that a runner label implies, or an empty string if it implies none.
std::string_view os_of_label(std::string_view label);

// Returns a cell's name for messages, such as "build (3.12, cu128)".
std::string name_of(const JobView& job, const Cell& cell);

}  // namespace wheelmill::check
