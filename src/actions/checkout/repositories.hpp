// Fetches commits from the run's own repository, from mirrors and from public repositories.
//
// The engine fetches, not the job, so all cells share one fetch and a job needs no access to the original.
#pragma once

#include <map>
#include <mutex>
#include <stop_token>

#include "store/source/snapshot.hpp"

namespace wheelmill::actions {

// The place from which a repository's commits are fetched.
struct Origin {
  std::string url;       // The repository's URL on GitHub, or the URL in `.gitmodules`.
  std::string location;  // What git really fetches from: a local directory, or the URL.
};

// The tags to fetch besides the requested ref.
enum class FetchedTags { none, of_fetched_commits, all };

struct FetchRequest {
  std::string ref;  // A branch, a tag, a full ref or a commit. Empty for the default branch.
  int depth = 1;    // 0 for all history, branches and tags.
  FetchedTags tags = FetchedTags::none;
  bool lightweight_tag = false;  // If `ref` is an annotated tag, store it as a lightweight one.
  int changes = 0;  // How often this run has pushed to the origin. A fetch from before a push is not reused.
};

// A bare repository that holds only the requested objects, all in pack files.
struct Fetched {
  store::Git git;
  std::string ref;  // The full ref, such as "refs/heads/main". Empty if a commit was requested.
  std::string commit;
};

// Safe to use from several threads. Identical requests are fetched only once in a run.
class Repositories {
 public:
  // `mirrors` maps "owner/name", in lower case, to a local repository.
  Repositories(store::Snapshot& snapshot, StringMap mirrors, std::string scratch, bool offline);

  const store::Source& source() const { return snapshot_.source(); }
  // `repository` is "owner/name".
  Result<Origin> origin_of(const std::string& repository);
  // Prefers a copy on this machine to the submodule's URL.
  Result<Origin> origin_of_submodule(const Origin& parent, const Fetched& fetched,
                                     const store::Gitlink& link);
  Result<Fetched> fetch(const Origin& origin, const FetchRequest& wanted, const std::stop_token& stop);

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
