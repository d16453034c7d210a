#include "cli/terminal/build_ending.hpp"

#include <pthread.h>

#include <cmath>
#include <thread>

#include "cli/terminal/output.hpp"

namespace wheelmill::cli {

BlockedSignals::BlockedSignals(bool takes_suspension) {
  sigemptyset(&blocked_);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&blocked_, number);
  if (takes_suspension) sigaddset(&blocked_, SIGTSTP);
  pthread_sigmask(SIG_BLOCK, &blocked_, nullptr);
}

siginfo_t BlockedSignals::wait(double seconds) const {
  const timespec limit{static_cast<time_t>(seconds), std::lround(std::fmod(seconds, 1) * 1e9)};
  siginfo_t received{};
  return sigtimedwait(&blocked_, &received, &limit) > 0 ? received : siginfo_t{};
}

app::BuildResult finish_build(app::BuildCache& cache, const BlockedSignals& signals) {
  if (cache.settings().helper.empty()) {
    const auto notice = waiting_for("the workers to end");
    return cache.finish({});
  }
  const auto notice = waiting_for("the uploads to the remote store; Ctrl-C gives them up");
  std::stop_source give_up;
  const std::jthread watcher([&](const std::stop_token& done) {
    // A signal that is already pending was meant for the build.
    while (signals.wait(0).si_signo > 0) {
    }
    while (!done.stop_requested()) {
      if (BlockedSignals::asks_to_end(signals.wait(0.02))) give_up.request_stop();
    }
  });
  return cache.finish(give_up.get_token());
}

}  // namespace wheelmill::cli
