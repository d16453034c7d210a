// Reads from a response how long a rate limit lasts.
#include <algorithm>
#include <chrono>

#include "http/retries.hpp"

namespace wheelmill::http {
namespace {

// If a response gives no time, GitHub asks clients to wait a minute.
constexpr double default_rate_limit_seconds = 60;

// Reads "Wed, 21 Oct 2015 07:28:00 GMT". Windows has no strptime.
std::optional<int64_t> parse_http_date(const std::string& text) {
  const auto spaced = replace_all(text, ":", " ");
  const auto words = split_words(spaced);
  if (words.size() < 7) return std::nullopt;
  const auto number = [&](size_t i) {
    return static_cast<int>(std::clamp<int64_t>(parse_integer(words[i]).value_or(0), 0, 9999));
  };
  const auto months = split_words("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec");
  const auto month = static_cast<int>(std::ranges::find(months, words[2]) - months.begin()) + 1;
  const auto date = std::chrono::year(number(3)) / month / number(1);
  if (!date.ok()) return std::nullopt;
  const std::chrono::sys_seconds midnight = std::chrono::sys_days(date);
  return midnight.time_since_epoch().count() + (number(4) * 3600 + number(5) * 60 + number(6));
}

}  // namespace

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
