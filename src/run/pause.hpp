// What a user needs in order to debug a failed step. `--pause-on-failure` and `wheelmill shell` use these
// types to open a shell with the step's environment variables and working directory.
#pragma once

#include <stop_token>

#include "agent/protocol/client.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::run {

// The environment variables and working directory of a failed step. It is stored in the job's directory.
struct FailureContext {
  StringMap environment;
  std::string directory;

  static auto fields(auto& self) { return std::tie(self.environment, self.directory); }
};

// A job that is paused after its first failed step.
struct Pause {
  store::JobNumber job = 0;
  std::string step;
  const FailureContext& failure_context;
  agent::Client& client;
  std::stop_token stop;
};

}  // namespace wheelmill::run
