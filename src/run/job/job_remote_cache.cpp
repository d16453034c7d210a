#include "run/job/job_remote_cache.hpp"

#include "compile/settings.hpp"
#include "remote/helper.hpp"

namespace wheelmill::run {

Result<JobRemoteCache> connect_remote_cache(const RemoteAccess& access, JobSession& session,
                                            const std::string& cache_mode) {
  JobRemoteCache cache;
  if (session.place().compile_log.empty()) return cache;
  if (!access.local_scope.empty()) cache.variables[compile::scope_variable] = access.local_scope;
  if (access.helper == nullptr) return cache;

  const auto serve = [helper = access.helper, cache_mode](agent::Channel& channel,
                                                          const agent::Listen& arrival,
                                                          const std::stop_token& /*stop*/) {
    // Any user of the job's machine can connect to the tunnel's port, but only the job's user to its socket.
    if (!arrival.by_socket) return;
    std::string request;
    while (const auto piece = channel.receive()) request += *piece;
    channel.send(helper->answer(request, cache_mode));
  };
  // The containers that a step starts mount the log's directory, and so reach this socket too.
  const auto socket = parent_path(session.place().compile_log) + "/helper";
  cache.tunnel = TRY(agent::Tunnel::open(session.client(), serve, socket));
  cache.variables[compile::helper_variable] = cache.tunnel->address().socket;
  return cache;
}

}  // namespace wheelmill::run
