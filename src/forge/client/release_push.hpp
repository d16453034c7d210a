// Uploads a local release to GitHub. It first checks what GitHub already has, so an interrupted push can
// simply be repeated.
#pragma once

#include <vector>

#include "forge/client/github_client.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::forge {

enum class Presence { absent, same, different };

// The state of a release on GitHub.
struct Survey {
  json::Value release;           // Null if GitHub has no release for the tag.
  std::string tag_commit;        // Empty if GitHub does not have the tag.
  std::vector<Presence> assets;  // One entry for each local asset.
};

// Changes nothing on GitHub.
Result<Survey> survey_release(GitHubClient& github, const store::Release& release);

// A new release stays a draft until all its assets are uploaded. Its tag is then created at `commit`, if that
// is given. For an existing release, missing assets are added and different ones are replaced. Returns the
// URL of the release's page.
Result<std::string> push_release(GitHubClient& github, const store::Release& release, const Survey& survey,
                                 const std::string& commit);

}  // namespace wheelmill::forge
