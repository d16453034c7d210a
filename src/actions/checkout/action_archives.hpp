// Fetches the actions that are not built in, as tar archives.
//
// Downloaded archives are cached between runs, so that a workflow also runs offline.
#pragma once

#include "actions/checkout/repositories.hpp"

namespace wheelmill::actions {

struct ActionArchive {
  std::string file;
  std::string note;  // A note for the user, set if the archive may be out of date.
};

// A commit is downloaded only once. A tag or branch is downloaded once in each run, and the cached copy is
// used if that fails. Safe to use from several threads.
class ActionArchives {
 public:
  ActionArchives(Repositories& repositories, std::string directory)
      : repositories_(repositories), directory_(std::move(directory)) {}

  Result<ActionArchive> find(const std::string& repository, const std::string& ref,
                             const std::stop_token& stop);

 private:
  Result<std::string> fetch(const Origin& origin, const std::string& ref, const std::stop_token& stop);
  Result<ActionArchive> fetch_or_use_cached(const std::string& repository, const std::string& ref,
                                            const std::stop_token& stop);

  Repositories& repositories_;
  std::string directory_;
  std::mutex mutex_;
  std::map<std::string, ActionArchive> found_;
};

}  // namespace wheelmill::actions
