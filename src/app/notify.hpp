// Passes warnings and progress messages to the user.
//
// This library does not print. Each function that has something to say takes a `Notify` from its caller.
#pragma once

#include <functional>
#include <string_view>

#include "base/error.hpp"
#include "base/slow_wait.hpp"

namespace wheelmill::app {

// Receives whole lines, each ending in a newline. It may be called from any thread.
using Notify = std::function<void(std::string_view)>;

// Sends "Waiting for WHAT" after a few seconds, unless the returned thread is destroyed first.
[[nodiscard]] inline std::jthread notify_if_slow(std::string_view what, const Notify& notify) {
  return tell_if_slow([notify, line = fmt::format("Waiting for {}\n", what)] { notify(line); });
}

}  // namespace wheelmill::app
