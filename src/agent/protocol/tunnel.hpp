// The engine's end of a tunnel: a port on a job's loopback whose connections arrive as channels.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <stop_token>
#include <thread>

#include "agent/protocol/client.hpp"

namespace wheelmill::agent {

class Tunnel {
 public:
  // Runs on a thread of its own for each connection, which ends when it returns.
  using Serve = std::function<void(Channel&, const Listen& arrival, const std::stop_token&)>;

  // `job` must outlive the result.
  static Result<std::unique_ptr<Tunnel>> open(Client& job, Serve serve);
  // Closes the port and the connections, and waits for their threads.
  ~Tunnel();

  const Listening& address() const { return address_; }

 private:
  struct Visit {
    std::atomic<bool> over = false;
    std::jthread thread;
  };

  Tunnel(Client& job, Serve serve);
  void take(Channel channel, const Listen& arrival);

  Client& job_;
  Serve serve_;
  std::list<Visit> visits_;  // Only the client's reading thread uses it, until the destructor.
  uint32_t number_;
  Channel listener_;
  Listening address_;
};

}  // namespace wheelmill::agent
