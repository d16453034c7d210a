#include "cli/signals.hpp"

#include <pthread.h>

#include <csignal>

namespace wheelmill::cli {

Signals::Signals() {
  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGINT);
  sigaddset(&watched, SIGTERM);
  // Under nohup it is ignored, and must stay so.
  struct sigaction hangup{};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaddset(&watched, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);

  watcher_ = std::jthread([this, watched](const std::stop_token& done) {
    for (int signal = 0; sigwait(&watched, &signal) == 0 && !done.stop_requested();) {
      if (!cancel_.request_stop()) abort_.request_stop();
    }
  });
}

Signals::~Signals() {
  watcher_.request_stop();
  pthread_kill(watcher_.native_handle(), SIGINT);
}

}  // namespace wheelmill::cli
