// Gets a cell a machine, runs it there and cleans up.
#pragma once

#include "run/shared.hpp"

namespace wheelmill::run {

struct Assignment {
  const Invocation& invocation;
  const workflow::Job& job;
  const plan::Cell& cell;
  expr::Scope scope;  // The invocation's, with `needs`, `matrix` and `strategy`.
  store::JobNumber number = 0;
  std::stop_token cancel;
  Strings groups;               // The concurrency groups held, its own too.
  bool after_new_work = false;  // A job that it needs was not kept from an earlier run.
};

struct CellResult {
  store::Conclusion conclusion = store::Conclusion::success;
  std::string reason;  // Masked.
  workflow::Pairs outputs;
  double seconds = 0;
  bool no_machine = false;
  bool shown_by_callee = false;  // A call whose jobs have events of their own.
  bool is_new_work = true;       // It was not kept from an earlier run.
  std::string kept_from;
  std::string left_directory;  // As in JobFinished.
  std::string runner;
  std::string machine;
  bool is_remote = false;
  uint64_t disk_bytes = 0;  // About what its files took.
};

// What a runner must have. A runner group counts as one more label.
Strings labels_of(const plan::Cell& cell);

// Returns when the job's processes and files are gone. A job whose machine is lost starts again.
CellResult run_job(Shared& shared, const Assignment& assignment);

}  // namespace wheelmill::run
