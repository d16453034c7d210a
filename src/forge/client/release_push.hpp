// Sends a local release to GitHub. It goes by what is there, so a push that broke off can simply be repeated.
#pragma once

#include <vector>

#include "forge/client/github_client.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::forge {

enum class Presence { absent, same, different };

// What GitHub has of a release.
struct Survey {
  json::Value release;           // Null when it has none of that tag.
  std::string tag_commit;        // Empty when it has no such tag.
  std::vector<Presence> assets;  // One for each local asset.
};

// Only reads.
Result<Survey> survey_release(GitHubClient& github, const store::Release& release);

// A new release is a draft until it has all its assets, and `commit`, if given, is where its tag is then
// made. An existing one only gains assets, which replace those that differ. Returns the address of its page.
Result<std::string> push_release(GitHubClient& github, const store::Release& release, const Survey& survey,
                                 const std::string& commit);

}  // namespace wheelmill::forge
