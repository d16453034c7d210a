// An Executor that runs tasks on this machine, within the ledger's limits on CPUs and memory.
//
// A task starts when its expected memory fits. The estimate can be wrong, so a task that runs out of memory
// is run again with a larger reservation, and finally alone.
#pragma once

#include <stop_token>

#include "compile/executor/executor.hpp"
#include "compile/storage/local_storage.hpp"

namespace wheelmill::compile {

struct LocalOptions {
  std::stop_token stop;      // Ends the running tasks with an error.
  bool prints_notes = true;  // Says on standard error when a task runs again.
};

class LocalExecutor final : public Executor {
 public:
  // `peaks` keeps the measured memory of earlier tasks. It must outlive the executor.
  explicit LocalExecutor(LocalStorage& peaks, LocalOptions options = {})
      : peaks_(peaks), options_(std::move(options)) {}

  Result<TaskResult> run(const Task& task, CpuSlot& slot) override;

 private:
  Result<TaskResult> run_until_it_fits(const Task& task, CpuSlot& slot);

  LocalStorage& peaks_;
  LocalOptions options_;
};

}  // namespace wheelmill::compile
