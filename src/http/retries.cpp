#include "http/retries.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <random>
#include <thread>

namespace wheelmill::http {
namespace {

constexpr double longest_back_off = 60;
// GitHub's limits last an hour at most, and it asks for a minute where it names no time.
constexpr double longest_limit = 3900;
constexpr double unnamed_limit = 60;
constexpr int most_limits = 10;

std::optional<int64_t> parse_http_date(const std::string& text) {
  std::tm parts{};
  if (strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S", &parts) == nullptr) return std::nullopt;
  return timegm(&parts);
}

}  // namespace

void sleep_seconds(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

Result<> Retries::after(const std::string& problem) {
  if (failures_ >= patience_.retries) {
    return fail("{}, after {} tries", problem, failures_ + 1)
        .help("run the same command again: it goes on from here");
  }
  // Uneven, so that clients that failed together do not come back together.
  std::random_device device;
  const double spread = std::uniform_real_distribution(1.0, 1.25)(device);
  const double seconds = std::min(std::ldexp(patience_.pause, failures_++), longest_back_off) * spread;
  patience_.say(fmt::format("{}; trying again in {}", problem, format_duration(seconds)));
  sleep_seconds(seconds);
  return {};
}

Result<> Retries::after_limit(double seconds) {
  if (seconds > longest_limit || ++limits_ > most_limits) {
    return fail("the rate limit holds for another {}", format_duration(seconds))
        .help("run the same command again later: it goes on from here");
  }
  patience_.say(fmt::format("Waiting {} for the rate limit", format_duration(seconds)));
  sleep_seconds(seconds);
  return {};
}

std::optional<double> rate_limit_wait(const Answer& answer, int64_t now) {
  const auto header = [&](std::string_view name) { return value_or(answer.headers, name); };
  // The service's own clock, since ours may be wrong.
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
    return unnamed_limit;
  return std::nullopt;
}

}  // namespace wheelmill::http
