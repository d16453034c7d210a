// The remote store of a run. All of the run's jobs share one helper, so to other machines they are one peer.
#pragma once

#include "app/prepare/preparation.hpp"
#include "remote/remote_cache.hpp"
#include "run/job/job_remote_cache.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::app {

class RunRemoteCache {
 public:
  RunRemoteCache(remote::Choice choice, const Preparation& prepared);
  RunRemoteCache(const RunRemoteCache&) = delete;
  RunRemoteCache& operator=(const RunRemoteCache&) = delete;

  run::RemoteAccess access() const { return {cache_.helper.get(), cache_.policy.local_scope}; }
  // Call it after the last job. Waits for the uploads unless `abort` fires, and adds notes to the summary.
  void finish(const std::stop_token& abort, const store::EventSink& sink);

 private:
  std::string warning_;
  remote::RemoteCache cache_;
};

}  // namespace wheelmill::app
