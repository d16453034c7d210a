// Tells which release of an action a step names, without asking GitHub.
//
// Built-in actions and `check` need the release, because an action's inputs and behaviour change between
// releases. A step may name it by a tag or by a commit.
#pragma once

#include <climits>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace wheelmill::workflow {

struct Uses;

struct ActionVersion {
  // A tag such as `v4` moves to each new release, so the numbers that it leaves out have this value.
  static constexpr int newest = INT_MAX;

  int major = 0;
  int minor = 0;
  int patch = 0;

  auto operator<=>(const ActionVersion&) const = default;
};

inline constexpr ActionVersion newest_action_version{ActionVersion::newest};

// Parses a tag or branch such as "v4", "4.1", "v4.1.7", "v3-node20" or "releases/v1".
std::optional<ActionVersion> parse_action_version(std::string_view ref);
// Returns a text such as "v4" or "v4.1.7".
std::string tag_of(ActionVersion version);

bool is_pinned_by_commit(const Uses& uses);
// Returns true if action_releases.txt lists the releases of the repository, which is "owner/name".
bool has_listed_releases(std::string_view repository);

// A commit is looked up in action_releases.txt. If it is not there, the version is taken from a comment such
// as `# v4.1.7`, which Dependabot, Renovate and pinact maintain. Returns nothing for a branch like `main`.
std::optional<ActionVersion> version_of(const Uses& uses);

}  // namespace wheelmill::workflow
