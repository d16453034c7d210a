#include "agent/outer/slurm_guard.hpp"

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>

#include "agent/outer/hang_up.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

Result<int> guard_slurm_job(const std::string& job_name, const Strings& command) {
  using namespace std::chrono_literals;
  const int process = TRY(spawn({command}));
  close(STDOUT_FILENO);

  std::mutex mutex;
  std::condition_variable changed;
  bool ended = false;
  const auto watch = TRY(HangUpWatch::start());
  const std::stop_callback on_hang_up(watch->token(), [&] {
    // Cancel only a pending job: a running job removes its files and then exits by itself. Keep trying,
    // because srun may not have submitted the job yet.
    const auto deadline = std::chrono::steady_clock::now() + 2min;
    std::unique_lock lock(mutex);
    for (auto pause = 500ms; !changed.wait_for(lock, pause, [&] { return ended; });
         pause = std::min(pause * 2, 8000ms)) {
      const bool gives_up = std::chrono::steady_clock::now() >= deadline;
      // The Slurm controller may be unreachable. Kill srun, and Slurm will end the job later.
      if (gives_up) kill(process, SIGKILL);
      best_effort(capture({{"scancel", "--name=" + job_name, gives_up ? "--quiet" : "--state=PENDING"}}));
    }
  });
  auto status = wait_for(process);
  const std::lock_guard lock(mutex);
  ended = true;
  changed.notify_all();
  return status;
}

}  // namespace wheelmill::agent
