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
  size_t other_assets = 0;       // The number of GitHub's assets that the local release does not have.
};

enum class Immutability { disabled, enabled, unknown };

// Asks whether the repository makes a release immutable when it is published. Only an administrator can see.
Result<Immutability> ask_immutability(GitHubClient& github);
// Whether a complete push publishes the release, rather than adding to one that is published or is meant to
// be a draft.
bool would_publish(const store::Release& release, const Survey& survey);
// Whether GitHub accepts release notes of this length.
bool notes_fit(std::string_view notes);

// Changes nothing on GitHub.
Result<Survey> survey_release(GitHubClient& github, const store::Release& release);

// A new release stays a draft until all its assets are uploaded. Its tag is then created at `commit`, if that
// is given. For an existing release, missing assets are added and different ones are replaced. Returns the
// URL of the release's page. With `keep_draft`, a new release stays a draft until a later push.
Result<std::string> push_release(GitHubClient& github, const store::Release& release, const Survey& survey,
                                 const std::string& commit, bool keep_draft);

}  // namespace wheelmill::forge
