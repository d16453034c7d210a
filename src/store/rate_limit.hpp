// Allows a number of requests in each minute, as GitHub's cache service does. A minute starts with its first
// request.
#pragma once

#include <chrono>
#include <mutex>

namespace wheelmill::store {

// Several threads may use one RateLimit at once.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;

  explicit RateLimit(int per_minute) : per_minute_(per_minute) {}

  // Counts a request. Returns 0 if it is allowed, and otherwise the seconds until the limit is reset.
  int64_t admit(Clock::time_point now = Clock::now()) {
    const std::lock_guard lock(mutex_);
    if (now >= reset_) {
      reset_ = now + std::chrono::minutes(1);
      count_ = 0;
    }
    return ++count_ <= per_minute_ ? 0 : std::chrono::ceil<std::chrono::seconds>(reset_ - now).count();
  }

 private:
  int per_minute_;
  std::mutex mutex_;
  Clock::time_point reset_;
  int64_t count_ = 0;
};

}  // namespace wheelmill::store
