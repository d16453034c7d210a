// Carries the bytes of one connection to a tunnel, whatever the system's sockets are.
#pragma once

#include <array>
#include <thread>

#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Each costs the engine a thread and a channel's window. Further ones wait in the kernel's queue.
inline constexpr long most_connections = 64;
inline constexpr int retry_accept_ms = 10;

// `peer.read(buffer)` gives 0 at the end, `peer.write(bytes)` says whether all went, and `peer.shut()` ends a
// read that waits.
void relay(const auto& peer, Channel channel) {
  const std::jthread to_engine([&] {
    std::array<char, 65536> buffer;
    while (const size_t count = peer.read(buffer)) {
      if (!channel.send({buffer.data(), count})) return;
    }
    channel.end();
  });
  while (const auto piece = channel.receive()) {
    if (peer.write(*piece)) continue;
    channel.stop();
    break;
  }
  best_effort(channel.result());
  peer.shut();
}

}  // namespace wheelmill::agent
