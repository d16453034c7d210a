#include "remote/stores/requests.hpp"

#include <algorithm>
#include <ctime>

#include "http/retries.hpp"

namespace wheelmill::remote {

StoreResult<http::Answer> send_request(http::Transfer request) {
  request.limits = {
      .connect_seconds = 5, .slow_bytes_per_second = 20'000, .slow_seconds = 8, .follows_redirects = false};
  // Otherwise libcurl waits for the server's consent before it sends a large body.
  request.headers.emplace_back("Expect:");
  auto answer = http::transfer(request);
  if (!answer) {
    const auto& error = answer.error();
    return std::unexpected(
        Fault{Fault::Kind::refusal, error.message + (error.help.empty() ? "" : "; " + error.help)});
  }
  if (answer->status != 0) return *std::move(answer);
  if (answer->timed_out)
    return std::unexpected(Fault{Fault::Kind::timeout, "it is too slow or does not answer"});
  return std::unexpected(Fault{Fault::Kind::error, std::move(answer->body)});
}

std::unexpected<Fault> fault_of(const http::Answer& answer, std::string_view detail) {
  const int status = answer.status;
  Fault fault{.message = fmt::format("it answered with HTTP status {}", status)};
  if (!detail.empty()) fault.message += fmt::format(" ({})", detail);
  if (status == 429 || (status == 503 && answer.headers.contains("retry-after"))) {
    fault.kind = Fault::Kind::rate_limit;
    const bool names_time = answer.headers.contains("retry-after");
    fault.retry_seconds =
        std::max(names_time ? http::rate_limit_wait(answer, std::time(nullptr)).value_or(0) : 5.0, 1.0);
  } else if (status == 413) {
    fault.kind = Fault::Kind::too_large;
  } else if (status == 507 || (status < 500 && status != 408)) {
    fault.kind = Fault::Kind::refusal;
  }
  return std::unexpected(std::move(fault));
}

Result<std::string> header_variable(const StringMap& variables, std::string_view name) {
  std::string value(trim(value_or(variables, name)));
  if (std::ranges::any_of(value, [](unsigned char c) { return c < ' '; }))
    return fail("{} contains a line break or another control character", name);
  return value;
}

std::string certificates_in(const StringMap& variables) { return value_or(variables, "SSL_CERT_FILE"); }

}  // namespace wheelmill::remote
