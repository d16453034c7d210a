// Calls the real GitHub's REST API about one repository, and keeps within its rate limits.
#pragma once

#include <chrono>

#include "http/retries.hpp"
#include "json/value.hpp"

namespace wheelmill::forge {

struct ApiReply {
  int status = 0;
  json::Value json;
  bool has_next_page = false;
  bool passing = false;  // It failed in a way that another try may mend, perhaps after the work was done.
  std::string problem;   // Empty on success.
};

class GitHubClient {
 public:
  // `patience` must outlive it.
  static Result<GitHubClient> create(std::string api_url, const std::string& repository, std::string token,
                                     const http::RetryPolicy& patience);

  // `path` follows the repository's own address, and starts with a slash.
  std::string url(const std::string& path) const { return repository_url_ + path; }
  const http::RetryPolicy& patience() const { return patience_; }

  // One try, which only a rate limit repeats. The caller must find out what a passing failure has done.
  Result<ApiReply> once(http::Transfer request);
  // For a request that is safe to repeat. The status `also_fine` is no error.
  Result<ApiReply> repeated(const http::Transfer& request, int also_fine = 0);
  // The items of all pages.
  Result<json::Array> list(const std::string& path);

 private:
  GitHubClient(std::string repository_url, std::string token, const http::RetryPolicy& patience)
      : repository_url_(std::move(repository_url)), token_(std::move(token)), patience_(patience) {}

  std::string repository_url_;
  std::string token_;
  const http::RetryPolicy& patience_;
  double owed_seconds_ = 0;  // The last answer used up the limit.
  std::chrono::steady_clock::time_point next_write_;
};

// A reply's lasting problem, with what to do about it.
Failure refusal_by_github(const ApiReply& reply);

}  // namespace wheelmill::forge
