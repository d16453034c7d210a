#include "http/retries.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <random>
#include <thread>

namespace wheelmill::http {
namespace {

constexpr double max_backoff_seconds = 60;
// GitHub's rate limits last at most an hour. If a response gives no time, GitHub asks clients to wait a
// minute.
constexpr double max_rate_limit_seconds = 3900;
constexpr double default_rate_limit_seconds = 60;
constexpr int max_rate_limit_waits = 10;

std::optional<int64_t> parse_http_date(const std::string& text) {
  std::tm parts{};
  if (strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S", &parts) == nullptr) return std::nullopt;
  return timegm(&parts);
}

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

std::optional<double> rate_limit_wait(const Answer& answer, int64_t now) {
  const auto header = [&](std::string_view name) { return value_or(answer.headers, name); };
  // Prefer the service's clock, because ours may be wrong.
  now = parse_http_date(header("date")).value_or(now);
  const auto until = [&](int64_t time) {
    return std::max(static_cast<double>(time) - static_cast<double>(now), 1.0);
  };
  if (answer.status >= 400) {
    if (const auto seconds = parse_integer(header("retry-after")))
      return std::max(static_cast<double>(*seconds), 0.0);
    if (const auto time = parse_http_date(header("retry-after"))) return until(*time);
  }
  const auto reset = parse_integer(header("x-ratelimit-reset"));
  if (header("x-ratelimit-remaining") == "0" && reset) return until(*reset);
  if (answer.status == 429 || (answer.status == 403 && to_lower(answer.body).contains("rate limit")))
    return default_rate_limit_seconds;
  return std::nullopt;
}

}  // namespace wheelmill::http
