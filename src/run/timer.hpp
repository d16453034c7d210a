// Calls a function after a time, unless it is destroyed first.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace wheelmill::run {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Sleeps, and says whether it slept to the end.
inline bool sleep_unless_stopped(double seconds, const std::stop_token& stop) {
  constexpr double year = 365 * 86400.0;  // Longer times would overflow the clock.
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(std::min(seconds, year)),
                                         [] { return false; });
  return !stop.stop_requested();
}

// Destroying the thread cancels the timer.
inline std::jthread start_timer(double minutes, std::function<void()> expire) {
  return std::jthread([minutes, expire = std::move(expire)](const std::stop_token& cancelled) {
    if (sleep_unless_stopped(minutes * 60, cancelled)) expire();
  });
}

}  // namespace wheelmill::run
