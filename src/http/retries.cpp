#include "http/retries.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>
#include <thread>

namespace wheelmill::http {
namespace {

constexpr double max_backoff_seconds = 60;
// GitHub's rate limits last at most an hour.
constexpr double max_rate_limit_seconds = 3900;
constexpr int max_rate_limit_waits = 10;

}  // namespace

void sleep_seconds(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

Result<> Retries::after(const std::string& problem) {
  if (failures_ >= policy_.retries) {
    return fail("{}, after {} tries", problem, failures_ + 1).help("run the same command again to resume");
  }
  // Add jitter, so that clients that failed together do not retry together.
  std::random_device device;
  const double jitter = std::uniform_real_distribution(1.0, 1.25)(device);
  const double seconds = std::min(std::ldexp(policy_.pause, failures_++), max_backoff_seconds) * jitter;
  policy_.say(fmt::format("{}; trying again in {}", problem, format_duration(seconds)));
  sleep_seconds(seconds);
  return {};
}

Result<> Retries::after_limit(double seconds) {
  if (seconds > max_rate_limit_seconds || ++rate_limit_waits_ > max_rate_limit_waits) {
    return fail("the rate limit lasts for another {}", format_duration(seconds))
        .help("run the same command again later to resume");
  }
  policy_.say(fmt::format("Waiting {} for the rate limit", format_duration(seconds)));
  sleep_seconds(seconds);
  return {};
}

}  // namespace wheelmill::http
