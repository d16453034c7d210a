// Gets commits of the run's own repository, of mirrors and of public repositories, ready to send to jobs.
#pragma once

#include <map>
#include <mutex>
#include <stop_token>

#include "store/source/snapshot.hpp"

namespace wheelmill::actions {

// Where a repository's commits are to be had.
struct Origin {
  std::string url;       // Its address on GitHub, or wherever `.gitmodules` says.
  std::string location;  // What git fetches from: a local directory, or the address.
};

struct Wanted {
  std::string ref;  // A branch, a tag, a whole ref or a commit. Empty for the default branch.
  int depth = 1;    // 0 for all history, branches and tags.
  bool tags = false;
  int changes = 0;  // Of the origin, by the run's pushes. What was fetched before one is stale.
};

// A bare repository that holds just what was wanted, all in packs.
struct Fetched {
  store::Git git;
  std::string ref;  // Whole; empty when a commit was named.
  std::string commit;
};

// Safe to use from several threads. Each thing is fetched once in a run.
class Repositories {
 public:
  // `mirrors` maps "owner/name", in lower case, to a local repository.
  Repositories(store::Snapshot& snapshot, StringMap mirrors, std::string scratch, bool offline);

  const store::Source& source() const { return snapshot_.source(); }
  // `repository` is "owner/name".
  Result<Origin> origin_of(const std::string& repository);
  // Prefers a copy that is on this machine to the submodule's address.
  Result<Origin> origin_of_submodule(const Origin& parent, const Fetched& fetched,
                                     const store::Gitlink& link);
  Result<Fetched> fetch(const Origin& origin, const Wanted& wanted, const std::stop_token& stop);

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Fetched> fetched;
  };

  Result<Origin> mirror_or_network(const std::string& url) const;

  store::Snapshot& snapshot_;
  StringMap mirrors_;
  std::string scratch_;
  bool offline_;
  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

bool is_commit_id(std::string_view text);

}  // namespace wheelmill::actions
