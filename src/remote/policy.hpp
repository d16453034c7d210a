// Decides which entries of a remote store a build may read and write.
//
// Whoever can write to a store decides what others link. So by default a release uses entries of its own ref
// alone, and a pull request never writes where other runs read. These rules stop accidents. Only the store's
// credentials can stop someone who ignores them.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::remote {

// What the user has chosen. An empty field means the default.
struct Choice {
  std::string url;  // "none" turns off a store that is chosen elsewhere.
  std::string scope;
  std::string mode;
};

// Takes each field from the flags, or else from the environment variables, or else from the configuration.
Result<Choice> choose(const Choice& flags, const StringMap& variables, const Choice& configured);

// Why the build runs. Every field is empty outside a workflow.
struct Trigger {
  std::string event;
  std::string ref;
  std::string cache_mode;
  std::string attempt;  // Names the run and its attempt, if all machines of the run know that name.
};

// Reads the environment variables of GitHub Actions.
Trigger trigger_in(const StringMap& variables);

struct Rights {
  bool may_read = true;
  bool may_write = true;

  // `mode` is a value of GitHub's `cache-mode`. An empty one takes nothing away.
  Rights limited_by(std::string_view mode) const;
};

struct Policy {
  std::string scope;        // Empty for the entries that all branches share.
  std::string local_scope;  // See compile/storage/scoped_storage.hpp.
  Rights rights;
  std::string limit_reason;  // Why a right is missing.
  std::string attempt;
};

// `local_scope` matters even if there is no store.
Policy policy_for(const Choice& choice, const Trigger& trigger);

}  // namespace wheelmill::remote
