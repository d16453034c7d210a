// Runs one cell: chooses a runner, opens a session, runs the steps and cleans up.
//
// This layer deals with machines, including a retry when a machine is lost. job_life.hpp covers what happens
// inside a session.
#pragma once

#include "run/shared.hpp"

namespace wheelmill::run {

struct Assignment {
  const Invocation& invocation;
  const workflow::Job& job;
  const plan::Cell& cell;
  expr::Scope scope;  // The invocation's contexts, plus `needs`, `matrix` and `strategy`.
  store::JobNumber number = 0;
  std::stop_token cancel;
  Strings groups;  // The concurrency groups that this cell, its workflow and its callers hold.
  // A job that this one needs really ran, instead of being kept from an earlier run.
  bool after_new_work = false;
};

struct CellResult {
  store::Conclusion conclusion = store::Conclusion::success;
  std::string reason;  // Secrets in it are already masked.
  workflow::Pairs outputs;
  double seconds = 0;
  bool no_machine = false;
  bool shown_by_callee = false;  // The cell is a workflow call, and the called jobs emitted their own events.
  bool is_new_work = true;       // False if the cell was kept from an earlier run.
  std::string kept_from;
  std::string left_directory;  // See JobFinished::left_directory.
  std::string runner;
  std::string machine;
  bool is_remote = false;
  uint64_t disk_bytes = 0;  // The approximate size of the job's files.
};

// Returns the runner labels that the cell asks for. A runner group counts as one more label.
Strings labels_of(const plan::Cell& cell);

// Returns when the job's processes and files are gone. If the machine is lost, the job may be retried.
CellResult run_job(Shared& shared, const Assignment& assignment);

}  // namespace wheelmill::run
