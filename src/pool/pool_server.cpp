#include "pool/pool_server.hpp"

#include <sys/socket.h>

#include "base/os.hpp"
#include "base/sleep.hpp"
#include "compile/remote/helper_socket.hpp"

namespace wheelmill::pool {

Result<std::unique_ptr<PoolServer>> PoolServer::start(Pool& pool, const std::string& path) {
  return std::unique_ptr<PoolServer>(new PoolServer(pool, TRY(compile::listen_for_launchers(path))));
}

PoolServer::PoolServer(Pool& pool, Fd listener)
    : listener_(std::move(listener)),
      acceptor_([this, &pool](const std::stop_token& stop) { accept_launchers(pool, stop); }) {}

void PoolServer::accept_launchers(Pool& pool, const std::stop_token& stop) {
  for (size_t next_cleanup = 0; !stop.stop_requested();) {
    Fd socket = os::accept_connection(listener_);
    if (!socket) {
      sleep_unless_stopped(0.05, stop);
      continue;
    }
    if (connections_.size() >= next_cleanup) {
      connections_.remove_if([](const Connection& connection) { return connection.is_over.load(); });
      next_cleanup = connections_.size() + connections_.size() / 8 + 1;
    }
    if (socket.get() > many_open_files) raise_open_file_limit();
    auto& connection = connections_.emplace_back();
    connection.thread = std::jthread(
        [&pool, &connection](const std::stop_token& ended, const Fd& launcher) {
          const std::stop_callback hang_up(ended, [&] { shutdown(launcher.get(), SHUT_RDWR); });
          auto stream = compile::stream_over_socket(launcher);
          pool.serve(stream, ended);
          connection.is_over = true;
        },
        std::move(socket));
  }
}

PoolServer::~PoolServer() {
  acceptor_.request_stop();
  // This wakes the thread that waits in accept.
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
  for (auto& connection : connections_) connection.thread.request_stop();
}

}  // namespace wheelmill::pool
