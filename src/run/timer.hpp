// Calls a function after a time, unless it is destroyed first.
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

// Destroying the thread cancels the timer.
inline std::jthread start_timer(double minutes, std::function<void()> expire) {
  return std::jthread([minutes, expire = std::move(expire)](const std::stop_token& cancelled) {
    if (sleep_unless_stopped(minutes * 60, cancelled)) expire();
  });
}

}  // namespace wheelmill::run
