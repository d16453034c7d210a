// Tells the user what a build's compiles are waiting for.
//
// A launcher cannot print this itself: ninja holds back its output, and a configure script treats any message
// as a failed probe. So `run` and `exec` watch the launchers and print the notice.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "compile/activity.hpp"

namespace wheelmill::compile {

class WaitNotice {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // Call it about twice a second. Returns a message once all of the build's compiles have been waiting for
  // three seconds. The same message comes at most once a minute.
  std::optional<std::string> observe(const Activity& activity, Time now);

 private:
  std::optional<Time> stalled_since_;
  std::map<WaitReason, Time> last_printed_;
};

}  // namespace wheelmill::compile
