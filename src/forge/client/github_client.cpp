#include "forge/client/github_client.hpp"

#include <algorithm>
#include <ctime>
#include <thread>

#include "json/json.hpp"

namespace wheelmill::forge {
namespace {

constexpr int most_pages = 1000;

bool is_loopback(std::string_view origin) {
  return std::ranges::any_of(Strings{"http://127.0.0.1", "http://localhost", "http://[::1]"},
                             [&](const auto& own) { return origin == own || origin.starts_with(own + ":"); });
}

// The token may be sent only to the API host and to its upload host.
bool may_see_token(const std::string& api, const std::string& origin) {
  return origin == api || origin == replace_all(api, "://api.", "://uploads.") ||
         origin == replace_all(api, "://", "://uploads.");
}

ApiReply read_reply(const http::Transfer& request, const http::Answer& answer) {
  const auto json = json::from_json(answer.body);
  ApiReply reply{answer.status, json.value_or(json::Value()),
                 value_or(answer.headers, "link").contains(R"(rel="next")")};
  const bool success = answer.status >= 200 && answer.status < 300;
  if (success && (json || answer.status == 204 || request.sink)) return reply;

  auto why = answer.status == 0 ? answer.body : fmt::format("status {}", answer.status);
  if (success) why += ", but the response is not JSON";
  if (!reply.json["message"].string().empty()) why += ", " + reply.json["message"].string();
  for (const auto& error : reply.json["errors"].array()) {
    why += ": " + (error["message"].string().empty() ? error["field"].string() + " " + error["code"].string()
                                                     : error["message"].string());
  }
  reply.problem = fmt::format("{} {} failed: {}", request.method, http::without_login(request.url), why);
  reply.transient = success || answer.status == 0 || answer.status == 408 || answer.status >= 500;
  return reply;
}

}  // namespace

Result<GitHubClient> GitHubClient::create(std::string api_url, const std::string& repository,
                                          std::string token, const http::RetryPolicy& retry_policy) {
  if (!http::origin_of(api_url).starts_with("https://") && !is_loopback(http::origin_of(api_url))) {
    return fail("the API URL {} must start with https://", http::without_login(api_url))
        .help("http:// is allowed only for localhost, because the token would be sent unencrypted");
  }
  if (std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; })) {
    return fail(
        "invalid token: it contains a space, a line break or another character that is not printable ASCII");
  }
  while (api_url.ends_with('/')) api_url.pop_back();
  return GitHubClient(api_url + "/repos/" + repository, std::move(token), retry_policy);
}

Result<ApiReply> GitHubClient::once(http::Transfer request) {
  if (!may_see_token(http::origin_of(repository_url_), http::origin_of(request.url))) {
    return fail("{} returned the URL {}, but the token must not be sent to that host",
                http::origin_of(repository_url_), http::without_login(request.url));
  }
  if (!token_.empty()) request.headers.push_back("Authorization: Bearer " + token_);
  request.headers.insert(request.headers.end(), {"User-Agent: wheelmill", "X-GitHub-Api-Version: 2022-11-28",
                                                 request.sink ? "Accept: application/octet-stream"
                                                              : "Accept: application/vnd.github+json"});
  if (!request.body.empty()) request.headers.emplace_back("Content-Type: application/json");

  http::Retries waits(retry_policy_);
  while (true) {
    if (pending_wait_seconds_ > 0) TRY(waits.after_limit(std::exchange(pending_wait_seconds_, 0)));
    if (request.method != "GET") {
      // GitHub asks for a pause between requests that change something.
      std::this_thread::sleep_until(next_write_);
      next_write_ = std::chrono::steady_clock::now() +
                    std::chrono::milliseconds(static_cast<int64_t>(retry_policy_.pause * 1000));
    }
    const auto answer = TRY(http::transfer(request));
    const auto wait = http::rate_limit_wait(answer, std::time(nullptr));
    if (wait) pending_wait_seconds_ = std::max(*wait, 0.001);
    if (wait && (answer.status == 403 || answer.status == 429)) continue;
    auto reply = read_reply(request, answer);
    if (!token_.empty()) reply.problem = replace_all(reply.problem, token_, "***");
    return reply;
  }
}

Result<ApiReply> GitHubClient::repeated(const http::Transfer& request, int accepted_status) {
  http::Retries retries(retry_policy_);
  while (true) {
    auto reply = TRY(once(request));
    if (reply.problem.empty() || (accepted_status != 0 && reply.status == accepted_status)) return reply;
    if (!reply.transient) return github_error(reply);
    TRY(retries.after(reply.problem));
  }
}

Result<json::Array> GitHubClient::list(const std::string& path) {
  json::Array all;
  for (int page = 1; page <= most_pages; ++page) {
    const auto reply = TRY(repeated({.url = url(fmt::format("{}?per_page=100&page={}", path, page))}));
    all.insert(all.end(), reply.json.array().begin(), reply.json.array().end());
    if (!reply.has_next_page) return all;
  }
  return fail("{} has more than {} pages", http::without_login(url(path)), most_pages);
}

Failure github_error(const ApiReply& reply) {
  auto failure = fail("{}", reply.problem);
  if (reply.status == 401) return std::move(failure).help("check the token in GH_TOKEN or GITHUB_TOKEN");
  if (reply.status == 403 || reply.status == 404) {
    return std::move(failure).help(
        "check the repository's name, and that the token has write access to the repository's contents");
  }
  if (reply.problem.contains("target_commitish"))
    return std::move(failure).help("push the commit or its tag first");
  return failure;
}

}  // namespace wheelmill::forge
