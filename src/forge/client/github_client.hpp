// A client for the real GitHub REST API, for one repository. It waits for rate limits, retries transient
// failures, and sends the token only to GitHub's own hosts.
#pragma once

#include <chrono>

#include "http/retries.hpp"
#include "json/value.hpp"

namespace wheelmill::forge {

struct ApiReply {
  int status = 0;
  json::Value json;
  bool has_next_page = false;
  bool transient = false;  // A retry may succeed. The server may have done the work despite the failure.
  std::string problem;     // The error message. Empty on success.
};

class GitHubClient {
 public:
  // `retry_policy` must outlive the client.
  static Result<GitHubClient> create(std::string api_url, const std::string& repository, std::string token,
                                     const http::RetryPolicy& retry_policy);

  // `path` starts with a slash and is relative to the repository's API URL.
  std::string url(const std::string& path) const { return repository_url_ + path; }
  const http::RetryPolicy& retry_policy() const { return retry_policy_; }

  // Sends the request once, and retries only after a rate limit. After a transient failure, the caller must
  // check whether the request took effect.
  Result<ApiReply> once(http::Transfer request);
  // Retries transient failures, so the request must be safe to repeat. The HTTP status `accepted_status`
  // counts as success.
  Result<ApiReply> repeated(const http::Transfer& request, int accepted_status = 0);
  // Returns the items of all pages.
  Result<json::Array> list(const std::string& path);

 private:
  GitHubClient(std::string repository_url, std::string token, const http::RetryPolicy& retry_policy)
      : repository_url_(std::move(repository_url)), token_(std::move(token)), retry_policy_(retry_policy) {}

  std::string repository_url_;
  std::string token_;
  const http::RetryPolicy& retry_policy_;
  double pending_wait_seconds_ =
      0;  // The wait before the next request, if the last one used up the rate limit.
  std::chrono::steady_clock::time_point next_write_;
};

// Turns a permanent failure into an error with a hint.
Failure github_error(const ApiReply& reply);

}  // namespace wheelmill::forge
