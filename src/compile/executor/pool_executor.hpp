// An Executor that queues runs of cicc and ptxas in the pool of workers, for --compile-on.
//
// The pool orders the tasks. The first of them goes to whichever has room first: a worker, or this machine.
// Whatever goes wrong elsewhere, the task runs on this machine, so a build's errors always come from here.
#pragma once

#include "compile/executor/local_executor.hpp"

namespace wheelmill::compile {

class PoolExecutor final : public Executor {
 public:
  // `notes` keeps the measured memory and time of earlier tasks. The references must outlive the executor.
  PoolExecutor(const Settings& settings, LocalStorage& notes) : settings_(settings), notes_(notes) {}

  Result<TaskResult> run(const Task& task, CpuSlot& slot) override;

 private:
  const Settings& settings_;
  LocalStorage& notes_;
  LocalExecutor local_{notes_};
};

}  // namespace wheelmill::compile
