// Detects that the engine has disconnected. It reads nothing, because the data is meant for the inner agent.
#pragma once

#include <memory>
#include <stop_token>
#include <thread>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace wheelmill::agent {

// Watches standard input on a thread that runs until this object is destroyed.
class HangUpWatch {
 public:
  static Result<std::unique_ptr<HangUpWatch>> start();
  explicit HangUpWatch(Pipe end);
  ~HangUpWatch() { end_.write.close(); }

  std::stop_token token() const { return hung_up_.get_token(); }

 private:
  std::stop_source hung_up_;
  Pipe end_;
  std::jthread thread_;
};

}  // namespace wheelmill::agent
