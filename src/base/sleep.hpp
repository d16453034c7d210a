// A sleep that ends early on a stop request, so that cancelling a run never has to wait for a timer.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace wheelmill {

// Returns false if a stop was requested.
inline bool sleep_unless_stopped(double seconds, const std::stop_token& stop) {
  constexpr double year = 365 * 86400.0;  // Longer times would overflow the clock.
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(std::min(seconds, year)),
                                         [] { return false; });
  return !stop.stop_requested();
}

}  // namespace wheelmill
