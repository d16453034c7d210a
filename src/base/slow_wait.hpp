// Tells the user about a wait, but only when it lasts long enough to be noticed.
//
// Most waits for a lock, a connection or a disk are over at once, and a message for each would be noise.
#pragma once

#include <functional>
#include <thread>

#include "base/sleep.hpp"

namespace wheelmill {

// Calls `tell` on another thread after `seconds`, unless the returned thread is destroyed first. Keep the
// thread alive while you wait.
[[nodiscard]] inline std::jthread tell_if_slow(std::function<void()> tell, double seconds = 3) {
  return std::jthread([tell = std::move(tell), seconds](const std::stop_token& over) {
    if (sleep_unless_stopped(seconds, over)) tell();
  });
}

}  // namespace wheelmill
