// Decides how long to wait for a service that fails or is busy, and when to give up.
//
// Failures are retried with exponential backoff. Rate limits are counted separately, because they are normal
// when a release has many files.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "http/transfer.hpp"

namespace wheelmill::http {

struct RetryPolicy {
  int retries = 6;
  double pause = 1;  // Seconds before the first retry. Each further retry waits twice as long.
  std::function<void(const std::string&)> say;  // Tells the user about each wait.
};

// Counts the failures of one operation.
class Retries {
 public:
  explicit Retries(const RetryPolicy& policy) : policy_(policy) {}

  // Waits before the next attempt. Returns an error if no retries are left.
  Result<> after(const std::string& problem);
  // Waits for as long as a rate limit requires. This does not use up a retry.
  Result<> after_limit(double seconds);

 private:
  const RetryPolicy& policy_;
  int failures_ = 0;
  int rate_limit_waits_ = 0;
};

void sleep_seconds(double seconds);

// Returns how many seconds GitHub asks the client to wait after this response. Even a successful response can
// use up the limit. `now` is in seconds since 1970.
std::optional<double> rate_limit_wait(const Answer& answer, int64_t now);

}  // namespace wheelmill::http
