// The files of actions that are not built in, as tar archives.
#pragma once

#include "actions/repositories.hpp"

namespace wheelmill::actions {

struct ActionArchive {
  std::string file;
  std::string note;  // When it may be out of date.
};

// What comes from the network is kept between runs. A commit is fetched once; a tag or branch is fetched once
// a run, and the kept copy serves when that cannot be done. Safe to use from several threads.
class ActionArchives {
 public:
  ActionArchives(Repositories& repositories, std::string folder)
      : repositories_(repositories), folder_(std::move(folder)) {}

  Result<ActionArchive> find(const std::string& repository, const std::string& ref,
                             const std::stop_token& stop);

 private:
  Result<std::string> fetch(const Origin& origin, const std::string& ref, const std::stop_token& stop);
  Result<ActionArchive> fetch_or_recall(const std::string& repository, const std::string& ref,
                                        const std::stop_token& stop);

  Repositories& repositories_;
  std::string folder_;
  std::mutex mutex_;
  std::map<std::string, ActionArchive> found_;
};

}  // namespace wheelmill::actions
