// How `exec` and `cache serve` receive signals, and how they end a build.
//
// A signal must not kill them at once, because their uploads would be lost.
#pragma once

#include <csignal>

#include "app/builds/build_cache.hpp"

namespace wheelmill::cli {

// Blocks SIGCHLD and the signals that end a program, for the rest of the process's life. Create this object
// before any thread, because new threads inherit the signal mask.
class BlockedSignals {
 public:
  // With `takes_suspension`, Ctrl-Z is blocked too, and the caller must suspend the process itself.
  explicit BlockedSignals(bool takes_suspension = false);

  // `si_signo` is 0 if no signal came in time.
  siginfo_t wait(double seconds) const;
  static bool asks_to_end(const siginfo_t& signal) {
    return signal.si_signo > 0 && signal.si_signo != SIGCHLD && signal.si_signo != SIGTSTP;
  }

 private:
  sigset_t blocked_{};
};

// Waits for the uploads. A signal gives them up.
app::BuildResult finish_build(app::BuildCache& cache, const BlockedSignals& signals);

}  // namespace wheelmill::cli
