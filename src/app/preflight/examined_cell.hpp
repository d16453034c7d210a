// What the checks of the preflight know about one cell, and how they report an obstacle.
#pragma once

#include "app/prepare/preparation.hpp"
#include "check/cells/cell_steps.hpp"
#include "plan/obstacle.hpp"

namespace wheelmill::app {

// What is slow to find out, and is the same for all cells.
struct PreflightCache {
  explicit PreflightCache(const Preparation& prepared)
      : reader(prepared.file.root, prepared.options.environment) {}

  check::CellStepReader reader;
  std::optional<Strings> python_prefixes;
  std::optional<bool> has_gpus;
  StringMap nvcc_versions;  // The output of `nvcc --version`, by the program's path.
};

struct ExaminedCell {
  const Preparation& prepared;
  PreflightCache& cache;
  const plan::PlacedJob& job;
  const plan::Cell& cell;
  Result<backend::Runner> runner;
  std::string os;         // The cell's `runner.os`.
  std::string container;  // The image of the job's `container` or of its runner.
  // The labels name another system or architecture, and no runner has them. The steps are then not read.
  bool is_foreign = false;
  std::vector<check::CellStep> steps;
  std::vector<plan::Obstacle> obstacles;

  ExaminedCell(const Preparation& prepared, PreflightCache& cache, const plan::PlacedJob& job,
               const plan::Cell& cell);

  // Returns true if the cell runs on this machine, or would once its labels are mapped to the sandbox.
  bool is_local() const;
  // Returns true if the cell's steps find their programs on the user's PATH.
  bool uses_own_programs() const { return is_local() && os == "Linux" && container.empty(); }
  bool builds() const;

  // Returns the built-in action that would run for the step, or null.
  const workflow::BuiltinAction* builtin_of(const check::CellStep& step) const;
  bool uses_builtin(const check::CellStep& step, std::string_view name) const;

  // The returned reference is valid until the next obstacle is added.
  plan::Obstacle& add(std::string kind, bool is_certain, Span span, Failure failure);
  plan::Obstacle& add(std::string kind, bool is_certain, const check::CellStep& step, Failure failure);

  // Returns the lines for wheelmill.toml that skip the job's step. They are empty if the job cannot do
  // without the step, because it builds, starts a container or has outputs.
  std::string lines_to_skip(const check::CellStep& step, std::string_view reason) const;
};

// Returns text such as `the step "Upload"` or `step 3`.
std::string describe(const check::CellStep& step);

// Returns an option and its value, quoted for a shell if necessary.
std::string flag_with_value(std::string_view option, std::string_view value);

}  // namespace wheelmill::app
