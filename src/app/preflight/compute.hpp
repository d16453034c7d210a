// Runs the jobs that compute matrices, so that `plan --compute` can show their cells.
//
// Only cheap jobs run: those that have one cell, build nothing and start no container. They always run in the
// sandbox, and the history and the local releases keep no trace of them.
#pragma once

#include "app/prepare/preparation.hpp"

namespace wheelmill::app {

struct ComputingJobs {
  plan::JobIds cheap;  // They include the jobs that they need.
  Strings refusals;    // For each other job whose outputs the plan waits for, why it will not run.
};

ComputingJobs find_computing_jobs(const Preparation& prepared);

struct Computed {
  plan::JobIds ran;
  std::vector<Error> failures;
};

// Replaces the preparation's plan. The log of a job that fails goes to the preparation's `notify`.
Result<Computed> compute_matrices(const Arguments& arguments, Preparation& prepared,
                                  const run::Interruption& interruption);

}  // namespace wheelmill::app
