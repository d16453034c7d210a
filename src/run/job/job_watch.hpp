// Collects a job's compile records and its current load while its steps run.
//
// Compiles write their records to a log on the job's machine. The engine may not share a file system with
// that machine, so it polls the agent.
#pragma once

#include <atomic>
#include <thread>

#include "compile/admission/wait_notice.hpp"
#include "run/job/job_session.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// Polls on its own thread. A job that ends before the first interval is never polled.
class JobWatch {
 public:
  JobWatch(JobSession& session, JobLog& log);
  ~JobWatch();

  // Reads all new records. Returns false if the agent does not answer.
  bool catch_up();
  // Says whether a cached object has failed verification since the last call.
  bool take_failed_verification();

 private:
  void poll_until_stopped(const std::stop_token& stop);

  JobSession& session_;
  JobLog& log_;
  std::mutex mutex_;
  uint64_t offset_ = 0;
  store::JobLoad load_;
  compile::WaitNotice wait_notice_;
  std::atomic<bool> failed_verification_ = false;
  std::jthread thread_;
};

}  // namespace wheelmill::run
