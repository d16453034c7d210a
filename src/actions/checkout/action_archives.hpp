// The files of actions that are not built in, as tar archives.
#pragma once

#include "actions/checkout/repositories.hpp"

namespace wheelmill::actions {

struct ActionArchive {
  std::string file;
  std::string note;  // When it may be out of date.
};

// What comes from the network is kept between runs. A commit is fetched once; a tag or branch is fetched once
// a run, and the kept copy serves when that cannot be done. Safe to use from several threads.
class ActionArchives {
 public:
  ActionArchives(Repositories& repositories, std::string directory)
      : repositories_(repositories), directory_(std::move(directory)) {}

  Result<ActionArchive> find(const std::string& repository, const std::string& ref,
                             const std::stop_token& stop);

 private:
  Result<std::string> fetch(const Origin& origin, const std::string& ref, const std::stop_token& stop);
  Result<ActionArchive> fetch_or_recall(const std::string& repository, const std::string& ref,
                                        const std::stop_token& stop);

  Repositories& repositories_;
  std::string directory_;
  std::mutex mutex_;
  std::map<std::string, ActionArchive> found_;
};

}  // namespace wheelmill::actions
