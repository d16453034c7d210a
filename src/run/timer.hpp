// Timers for the time limits of jobs and steps. Each timer is a thread, which suits the blocking code around
// it.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "base/sleep.hpp"

namespace wheelmill::run {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Calls `expire` after the given time. Destroying the returned thread cancels the timer.
inline std::jthread start_timer(double minutes, std::function<void()> expire) {
  return std::jthread([minutes, expire = std::move(expire)](const std::stop_token& cancelled) {
    if (sleep_unless_stopped(minutes * 60, cancelled)) expire();
  });
}

}  // namespace wheelmill::run
