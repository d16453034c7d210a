// Serves a Pool on a Unix socket, for the launchers of this machine.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <thread>

#include "pool/pool.hpp"

namespace wheelmill::pool {

class PoolServer {
 public:
  // `pool` must outlive the server. Only the user may have access to the directory of `path`.
  static Result<std::unique_ptr<PoolServer>> start(Pool& pool, const std::string& path);
  // Cancels the tasks that are left.
  ~PoolServer();

 private:
  struct Connection {
    std::atomic<bool> is_over = false;
    std::jthread thread;
  };

  PoolServer(Pool& pool, Fd listener);
  void accept_launchers(Pool& pool, const std::stop_token& stop);

  Fd listener_;
  std::list<Connection> connections_;  // Only the accepting thread uses this list, until the destructor runs.
  std::jthread acceptor_;
};

}  // namespace wheelmill::pool
