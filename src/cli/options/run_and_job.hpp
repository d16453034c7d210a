// Lets `logs` and `shell` select the jobs of a past run in the same way.
#pragma once

#include "app/runs/past_run.hpp"
#include "cli/options/command.hpp"

namespace wheelmill::cli {

// The arguments `[RUN] [JOB]`. A job id never starts with a digit, so RUN can be omitted.
struct RunAndJob {
  std::string run;
  std::string job;

  std::vector<Option> options();
  // Moves a single argument to `job`, unless it names a run.
  RunAndJob resolved() const;
};

// `choice` is a job id, a cell name, or a cell number counted from 1. An empty choice matches every cell.
bool is_chosen(const store::JobQueued& cell, const std::string& choice);
Failure no_such_job(const report::Tally& tally, const std::string& choice);
// Formats the cells as a list, such as `1 "build (3.12)", 2 "build (3.13)"`.
std::string list_cells(const std::vector<const report::JobTally*>& cells);

}  // namespace wheelmill::cli
