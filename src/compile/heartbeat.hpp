// A heartbeat, by which other processes can tell a busy launcher from a suspended one.
//
// A suspended process keeps its locks, and a process in another pid namespace cannot look up its state. But
// Ctrl-Z and SIGSTOP stop all threads of a process, so the heartbeat stops too.
#pragma once

#include <functional>
#include <thread>

#include "base/sleep.hpp"

namespace wheelmill::compile {

inline constexpr double heartbeat_seconds = 0.2;

// Calls `action` at this interval until the returned thread is destroyed.
inline std::jthread repeat_every(double seconds, std::function<void()> action) {
  return std::jthread([seconds, action = std::move(action)](const std::stop_token& stop) {
    while (sleep_unless_stopped(seconds, stop)) action();
  });
}

}  // namespace wheelmill::compile
