// Turns Ctrl-C and its kin into a run's interruption.
#pragma once

#include <thread>

#include "run/run.hpp"

namespace wheelmill::cli {

// The first signal cancels and the second aborts. Make it before any other thread.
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
