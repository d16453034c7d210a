// Turns Ctrl-C, SIGTERM and SIGHUP into stop tokens. A thread waits for the signals, so no code runs in a
// signal handler.
#pragma once

#include <thread>

#include "run/run.hpp"

namespace wheelmill::cli {

// The first signal cancels the run, and the second aborts it. Create this object before any other thread,
// because new threads inherit the signal mask.
class Signals {
 public:
  // `before_leaving` is called when Ctrl-Z or Ctrl-\ is about to give the terminal back to the shell.
  explicit Signals(std::function<void()> before_leaving = [] {});
  ~Signals();

  run::Interruption interruption() const { return {cancel_.get_token(), abort_.get_token()}; }

 private:
  std::function<void()> before_leaving_;
  std::stop_source cancel_;
  std::stop_source abort_;
  std::jthread watcher_;
};

}  // namespace wheelmill::cli
