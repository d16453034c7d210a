#include "remote/stores/store.hpp"

#include <algorithm>

namespace wheelmill::remote {

Result<> check_store_url(const std::string& url) {
  if (url == github_store_url) return {};
  if (url.find_first_of("@?#") != std::string::npos) {
    return fail("the remote store's URL must not have a login, a query or a fragment")
        .help("put a token in WHEELMILL_REMOTE_TOKEN, and a user name in WHEELMILL_REMOTE_USER");
  }
  const auto parts = split(url, '/');
  const bool has_scheme =
      url.starts_with("http://") || url.starts_with("https://") || url.starts_with("s3://");
  if (!has_scheme || parts[2].empty() || std::ranges::any_of(url, [](unsigned char c) { return c <= ' '; })) {
    return fail("invalid remote store \"{}\"", url)
        .help("expected https://HOST/PATH, http://HOST/PATH, s3://BUCKET/PREFIX, github or none");
  }
  return {};
}

Result<std::unique_ptr<Store>> open_store(const std::string& url, const StringMap& variables) {
  TRY(check_store_url(url));
  if (url == github_store_url) return open_github_store(variables);
  return url.starts_with("s3://") ? open_s3_store(url, variables) : open_http_store(url, variables);
}

Strings credential_variables(const std::string& url) {
  Strings names{"WHEELMILL_REMOTE_TOKEN"};
  if (url == github_store_url) names.emplace_back("ACTIONS_RUNTIME_TOKEN");
  if (url.starts_with("s3://"))
    names.insert(names.end(), {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"});
  return names;
}

}  // namespace wheelmill::remote
