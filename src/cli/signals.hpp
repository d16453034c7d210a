// Turns Ctrl-C and its kin into a run's interruption.
#pragma once

#include <thread>

#include "run/run.hpp"

namespace wheelmill::cli {

// The first signal cancels and the second aborts. Make it before any other thread.
class Signals {
 public:
  Signals();
  ~Signals();

  run::Interruption interruption() const { return {cancel_.get_token(), abort_.get_token()}; }

 private:
  std::stop_source cancel_;
  std::stop_source abort_;
  std::jthread watcher_;
};

}  // namespace wheelmill::cli
