#include "run/job/job_remote_cache.hpp"

#include "compile/settings.hpp"
#include "pool/pool.hpp"
#include "remote/helper.hpp"

namespace wheelmill::run {
namespace {

// The containers that a step starts mount the log's directory, and so reach these sockets too.
std::string socket_path(const JobSession& session, std::string_view name) {
  return join_path(parent_path(session.place().compile_log), name);
}

Result<std::unique_ptr<agent::Tunnel>> open_pool_tunnel(pool::Pool& pool, JobSession& session) {
  // Each queued task has a connection.
  constexpr int most_tasks = 4096;
  const auto serve = [&pool](agent::Channel& channel, const agent::Listen& arrival,
                             const std::stop_token& stop) {
    auto launcher = compile::MessageStream::over_channel(channel);
    if (arrival.by_socket) pool.serve(launcher, stop);
  };
  return agent::Tunnel::open(session.client(), serve,
                             {.socket_path = socket_path(session, "pool"), .max_connections = most_tasks});
}

}  // namespace

Result<JobRemoteCache> connect_remote_cache(const RemoteAccess& access, JobSession& session,
                                            const std::string& cache_mode) {
  JobRemoteCache cache;
  if (session.place().compile_log.empty()) return cache;
  if (!access.local_scope.empty()) cache.variables[compile::scope_variable] = access.local_scope;
  if (access.pool != nullptr && !session.place().is_windows()) {
    cache.pool_tunnel = TRY(open_pool_tunnel(*access.pool, session));
    cache.variables[compile::pool_variable] = cache.pool_tunnel->address().socket;
  }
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
  cache.tunnel =
      TRY(agent::Tunnel::open(session.client(), serve, {.socket_path = socket_path(session, "helper")}));
  cache.variables[compile::helper_variable] = cache.tunnel->address().socket;
  return cache;
}

}  // namespace wheelmill::run
