// Copies bytes between one socket and one tunnel channel. `relay` is a template, so that POSIX and Windows
// sockets share the code.
#pragma once

#include <array>
#include <thread>

#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

inline constexpr int retry_accept_ms = 10;

// `peer.read(buffer)` returns 0 at the end of the data. `peer.write(bytes)` returns whether all bytes were
// written. `peer.shut()` interrupts a blocked read.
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
