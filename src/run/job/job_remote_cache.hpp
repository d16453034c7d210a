// Connects a job's compiles to the engine's helper, which has the remote store, and to its pool of workers.
//
// The requests pass through the job's tunnel. So a job needs no credentials and no route to the store, even
// on a Slurm node or an SSH host.
#pragma once

#include <memory>
#include <string>

#include "agent/protocol/tunnel.hpp"
#include "run/job/job_session.hpp"

namespace wheelmill::remote {
class Helper;
}

namespace wheelmill::pool {
class Pool;
}

namespace wheelmill::run {

struct RemoteAccess {
  remote::Helper* helper = nullptr;  // Null if the run has no remote store.
  std::string local_scope;           // As in remote::Policy.
  pool::Pool* pool = nullptr;        // Null without --compile-on.
};

struct JobRemoteCache {
  StringMap variables;  // For the job's steps.
  std::unique_ptr<agent::Tunnel> tunnel;
  std::unique_ptr<agent::Tunnel> pool_tunnel;
};

// The session must outlive the result.
Result<JobRemoteCache> connect_remote_cache(const RemoteAccess& access, JobSession& session,
                                            const std::string& cache_mode);

}  // namespace wheelmill::run
