// Runs the jobs of one workflow, each as soon as its needs have ended.
#pragma once

#include "run/schedule/matrix.hpp"

namespace wheelmill::run {

struct WorkflowResult {
  store::Conclusion conclusion = store::Conclusion::skipped;
  json::Object jobs;  // Each job's `result` and `outputs`.
  bool has_new_work = false;
};

// Waits first for the workflow's turn in its concurrency group.
Result<WorkflowResult> run_jobs(Shared& shared, Invocation invocation, const plan::Plan& plan,
                                const std::stop_token& cancel);

}  // namespace wheelmill::run
