// A workflow or action as the rules want it: matrices expanded, steps in one list, and scripts parsed.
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
  std::optional<json::Value> matrix;  // Null for a job without one; nothing when it is computed in the run.
  size_t index = 0;
  std::string_view os;  // As `runner.os`; empty when the labels do not tell.

  Knowledge knowledge() const { return {.matrix = matrix, .job_index = index, .os = os}; }
};

struct StepView {
  const workflow::Step* step = nullptr;
  const workflow::RunStep* run = nullptr;
  const workflow::UsesStep* action = nullptr;
  const workflow::Template* shell = nullptr;  // The one in force for a script; null for the runner's default.
  Script script;

  // `name` is in lower case, as "actions/checkout".
  bool uses(std::string_view name) const;
  // An input of the action, whatever its case; absent when it is not given.
  const workflow::Template& input(std::string_view name) const;
};

struct JobView {
  const workflow::Job* job = nullptr;
  std::vector<Cell> cells;  // At least one.
  std::vector<StepView> steps;
  std::optional<Error> matrix_error;  // Why a matrix that is written out cannot be expanded.
};

// It points into what was loaded.
struct Outline {
  const workflow::Diagnostics& read;
  const workflow::Workflow& workflow;
  std::vector<JobView> jobs;
  const workflow::Action* action = nullptr;  // With it, the workflow has one job, for its steps.
  std::string directory;                     // Of an action.
};

Outline outline_of(const workflow::LoadedWorkflow& loaded);

// Its parts point into each other, so it stays where it is made.
struct OutlinedAction {
  OutlinedAction(const std::string& file, std::string_view bytes, std::string directory);
  OutlinedAction(const OutlinedAction&) = delete;
  OutlinedAction& operator=(const OutlinedAction&) = delete;

  workflow::LoadedAction loaded;
  workflow::Workflow as_workflow;
  Outline outline;
};

// "owner/name", with its path if it has one, in lower case.
std::string action_name(const workflow::Uses& uses);
// The 4 of "v4" or "v4.1.0". Nothing for a branch or a commit.
std::optional<int> major_version(const workflow::Uses& uses);

// The labels of `runs-on`, each with the scalar that gives it. Those that are not known are left out.
std::vector<std::pair<std::string, const workflow::Template*>> labels_of(const workflow::Job& job,
                                                                         const Cell& cell);
// As `runner.os`; empty when the label does not tell.
std::string_view os_of_label(std::string_view label);

// "build (3.12, cu128)".
std::string name_of(const JobView& job, const Cell& cell);

}  // namespace wheelmill::check
