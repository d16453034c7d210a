// Runs a job's background steps.
//
// Each step works on its own copy of the job's state, so that state needs no locks. The step's result and the
// environment variables that it exports reach the job only when the job waits for the step.
#pragma once

#include <future>
#include <list>

#include "run/step/task.hpp"

namespace wheelmill::run {

class Background {
 public:
  void start(const JobState& job, Task task);
  void cancel(const Strings& ids);
  Strings unfinished() const;
  // Waits for the named steps and merges their changes into `job`. Returns the results in the order in which
  // the steps started. Steps that were already waited for are left out.
  std::vector<std::pair<const workflow::Step*, TaskResult>> wait(JobState& job, const Strings& ids);

 private:
  static constexpr size_t max_parallel_steps = 10;

  struct Running {
    Task task;
    JobState at_start;
    JobState job;
    std::stop_source interrupt;
    // Declared last, so that its thread ends before the other members are destroyed.
    std::future<TaskResult> result;
  };

  Slots slots_{max_parallel_steps};
  std::list<Running> running_;
};

}  // namespace wheelmill::run
