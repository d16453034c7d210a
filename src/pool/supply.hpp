// Decides when to ask one runner for another worker. It does no I/O.
//
// Slurm decides where and when a worker starts. Each runner is asked as if it were the only one, because a
// request to a busy partition may wait for hours. What turns out to be too many is given back when it is
// idle.
#pragma once

#include <cstddef>

#include "backend/runners.hpp"

namespace wheelmill::pool {

// Times are in seconds since the pool started.
class Supply {
 public:
  explicit Supply(backend::Runner runner) : runner_(std::move(runner)) {}

  const backend::Runner& runner() const { return runner_; }
  const Strings& unfit_machines() const { return unfit_machines_; }

  // `starting` counts the workers that have been asked for and are not ready yet. `alive` includes them.
  bool wants_worker(size_t queued, size_t starting, size_t alive, double now) const;

  // A worker has received a tool and can run it.
  void note_usable() { has_been_usable_ = true; }
  void note_finished_task();
  // A worker did not start, or was lost. The next request waits, for longer each time.
  void note_failure(double now);
  // A machine cannot run the job's tools.
  void note_unfit(const std::string& machine, double now);
  // Whether the runner has only failed, so that it is not asked again.
  bool is_given_up() const;

 private:
  backend::Runner runner_;
  Strings unfit_machines_;
  bool has_been_usable_ = false;
  int failures_ = 0;
  double next_request_ = 0;
};

}  // namespace wheelmill::pool
