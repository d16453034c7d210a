// How long to wait for a service that fails or is busy, and when to give up.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "http/transfer.hpp"

namespace wheelmill::http {

struct RetryPolicy {
  int retries = 6;
  double pause = 1;  // Seconds before the first retry. Each further one waits twice as long.
  std::function<void(const std::string&)> say;
};

// Counts the failures of one piece of work.
class Retries {
 public:
  explicit Retries(const RetryPolicy& patience) : patience_(patience) {}

  // Waits before the next try. An error when there is to be none.
  Result<> after(const std::string& problem);
  // The same, when the service has said how long to wait. This uses up no retry.
  Result<> after_limit(double seconds);

 private:
  const RetryPolicy& patience_;
  int failures_ = 0;
  int limits_ = 0;
};

void sleep_seconds(double seconds);

// How long GitHub asks a client to send nothing after this answer, which may be a success that used up the
// limit. `now` is in seconds since 1970.
std::optional<double> rate_limit_wait(const Answer& answer, int64_t now);

}  // namespace wheelmill::http
