// The names of the wheels that a package index or a release on GitHub has. No wheel is downloaded.
#pragma once

#include <optional>

#include "http/retries.hpp"

namespace wheelmill::scaffold {

struct Listing {
  Strings wheels;
  Strings directories;  // At the top of an index, its projects.
};

// A page of PEP 503 or 691, or any HTML with links.
Result<Listing> parse_listing(std::string_view page);

// `url` is a page of links to wheels, or an index. That is asked for `project`, or else for its only one.
Result<Strings> wheels_at(const std::string& url, const std::string& project,
                          const http::RetryPolicy& patience);

struct GitHubRelease {
  std::string repository;
  std::string tag;  // Empty for all releases.
};

// "github:OWNER/NAME[@TAG]", or the address of a repository, its releases or one of them on github.com.
std::optional<GitHubRelease> parse_github_release(std::string_view text);
// A release that is not there yet has none. A public repository needs no token.
Result<Strings> wheels_on_github(const GitHubRelease& release, const std::string& api_url,
                                 const std::string& token, const http::RetryPolicy& patience);

}  // namespace wheelmill::scaffold
