#include "cli/terminal/signals.hpp"

#include <pthread.h>

#include <csignal>

namespace wheelmill::cli {
namespace {

// The default action suspends or ends the process.
void raise_with_default_action(int signal) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, signal);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  raise(signal);
  pthread_sigmask(SIG_BLOCK, &one, nullptr);
}

}  // namespace

Signals::Signals(std::function<void()> before_leaving) : before_leaving_(std::move(before_leaving)) {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGINT, SIGTERM, SIGTSTP, SIGQUIT}) sigaddset(&watched, signal);
  // Under nohup, SIGHUP is ignored, and it must stay ignored.
  struct sigaction hangup{};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaddset(&watched, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);

  watcher_ = std::jthread([this, watched](const std::stop_token& done) {
    for (int signal = 0; sigwait(&watched, &signal) == 0 && !done.stop_requested();) {
      if (signal == SIGTSTP || signal == SIGQUIT) {
        before_leaving_();
        raise_with_default_action(signal);
      } else if (!cancel_.request_stop()) {
        abort_.request_stop();
      }
    }
  });
}

Signals::~Signals() {
  watcher_.request_stop();
  pthread_kill(watcher_.native_handle(), SIGINT);
}

}  // namespace wheelmill::cli
