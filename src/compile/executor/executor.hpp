// The interface through which a launcher runs compilers and their tools.
//
// The launcher decides what to run, and the Executor decides where and when. Most of the time of a CUDA build
// goes to cicc and ptxas. Their tasks declare their files, so that an Executor may run them on another
// machine.
#pragma once

#include <cstdint>

#include "base/error.hpp"
#include "compile/admission/cpu_slot.hpp"
#include "compile/executor/task.hpp"

namespace wheelmill::compile {

struct TaskResult {
  Captured captured;
  uint64_t cpu_milliseconds = 0;  // Does not count attempts that were stopped and repeated.
  uint64_t peak_bytes = 0;        // The most memory that any attempt used.
  bool ran_on_worker = false;
};

// Several threads may use one Executor at once, each with its own CpuSlot.
class Executor {
 public:
  virtual ~Executor() = default;

  // Runs the task and waits for it. If the tool succeeds, the task's declared outputs exist afterwards.
  //
  // A tool that fails gives a result with its exit status. An error means that the task could not be run as
  // it was declared. The launcher then runs the build's own compiler call, unchanged.
  //
  // `slot` belongs to the calling thread. Reserve through it for any work on this machine, and release it
  // before waiting for anything else.
  virtual Result<TaskResult> run(const Task& task, CpuSlot& slot) = 0;
};

}  // namespace wheelmill::compile
