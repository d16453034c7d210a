// A job's background steps. What one exports, and its result, reach the job only when it is waited for.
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
  // Those among the ids that have not been waited for, in the order of their start.
  std::vector<std::pair<const workflow::Step*, TaskResult>> wait(JobState& job, const Strings& ids);

 private:
  static constexpr size_t most_at_once = 10;

  struct Running {
    Task task;
    JobState at_start;
    JobState job;
    std::stop_source interrupt;
    std::future<TaskResult> result;  // Last, so that its thread ends before the rest goes.
  };

  Slots slots_{most_at_once};
  std::list<Running> running_;
};

}  // namespace wheelmill::run
