// Lists the wheels in a package index or a GitHub release, to find out which are already built. Only the
// names are needed, so no wheel is downloaded.
#pragma once

#include <optional>

#include "http/retries.hpp"

namespace wheelmill::scaffold {

struct Listing {
  Strings wheels;
  Strings directories;  // On the root page of an index, these are its projects.
};

// Parses an index page (PEP 503 or PEP 691), or any HTML page with links.
Result<Listing> parse_listing(std::string_view page);

// `url` is a page of links to wheels, or a package index. For an index, this lists the wheels of `project`,
// or of the index's only project if `project` is empty.
Result<Strings> wheels_at(const std::string& url, const std::string& project,
                          const http::RetryPolicy& retry_policy);

struct GitHubRelease {
  std::string repository;
  std::string tag;  // Empty for all releases.
};

// Parses "github:OWNER/NAME[@TAG]", or the github.com URL of a repository, its releases page or one release.
std::optional<GitHubRelease> parse_github_release(std::string_view text);
// Returns an empty list for a release that does not exist yet. A public repository needs no token.
Result<Strings> wheels_on_github(const GitHubRelease& release, const std::string& api_url,
                                 const std::string& token, const http::RetryPolicy& retry_policy);

}  // namespace wheelmill::scaffold
