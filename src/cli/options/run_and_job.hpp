// Lets `logs` and `shell` select the jobs of a past run in the same way.
#pragma once

#include "app/runs/past_run.hpp"
#include "cli/options/command.hpp"

namespace wheelmill::cli {

// The arguments `[RUN] [JOB]`. A job's id does not start with a digit, so RUN may be left out before it.
struct RunAndJob {
  std::string run;
  std::string job;

  std::vector<Option> options();
  RunAndJob resolved() const;
};

// `choice` is a job's id, a cell's name, or a cell's number from 1. Empty fits all.
bool is_chosen(const store::JobQueued& cell, const std::string& choice);
Failure no_such_job(const report::Tally& tally, const std::string& choice);
// `2 "build (3.12)"`, between commas.
std::string list_cells(const std::vector<const report::JobTally*>& cells);

}  // namespace wheelmill::cli
