// Brings a job's compile records and its load to the engine while its steps run.
#pragma once

#include <atomic>
#include <thread>

#include "compile/admission/wait_notice.hpp"
#include "run/job/job_session.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// Asks the agent now and then, on a thread of its own. A job that ends sooner is never asked.
class JobWatch {
 public:
  JobWatch(JobSession& session, JobLog& log);
  ~JobWatch();

  // Takes in all records so far. False if the agent does not answer.
  bool catch_up();
  // Whether a cached object has failed its verification since the last call.
  bool take_failed_verification();

 private:
  void keep_asking(const std::stop_token& stop);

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
