// Runs the jobs of one workflow, each as soon as the jobs that it needs have ended.
//
// Each job has a thread that waits for the results of its `needs`, and then evaluates the job's `if` and its
// matrix. Both may depend on the outputs of earlier jobs, so they cannot be decided in advance.
#pragma once

#include "run/schedule/matrix.hpp"

namespace wheelmill::run {

struct WorkflowResult {
  store::Conclusion conclusion = store::Conclusion::skipped;
  json::Object jobs;  // Each job's `result` and `outputs`.
  bool has_new_work = false;
};

// Holds back all other jobs until the jobs in `first` have ended. If `check` then fails, no other job starts.
struct Gate {
  plan::JobIds first;  // They must include the jobs that they need.
  std::function<Result<>()> check;
};

// If the workflow has a concurrency group, this first waits for the workflow's turn.
Result<WorkflowResult> run_jobs(Shared& shared, Invocation invocation, const plan::Plan& plan,
                                const std::stop_token& cancel, const Gate& gate = {});

}  // namespace wheelmill::run
