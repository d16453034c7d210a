// Keeps a workflow's `git push` away from real remotes. Pushes go to bare repositories in the run's scratch
// directory. Later jobs can fetch from them, and they are removed when the run ends.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "store/source/snapshot.hpp"

namespace wheelmill::forge {

// Thread-safe. Each repository is created on first use.
class Remotes {
 public:
  Remotes(store::Snapshot& snapshot, std::string scratch)
      : snapshot_(snapshot), scratch_(std::move(scratch)) {}

  const store::Source& source() const { return snapshot_.source(); }
  // `repository` is "owner/name".
  bool is_own(std::string_view repository) const {
    return equal_ignoring_case(repository, source().repository);
  }

  // Returns the run's own repository, which starts as a copy of the snapshot. The snapshot itself never
  // changes, because jobs check out the run's commit from it.
  Result<store::Git> own() { return at("github.com/" + source().repository); }
  // `address` is "host/path". Every repository except the run's own starts empty.
  Result<store::Git> at(const std::string& address);
  bool has(const std::string& address) const;

  // Does nothing if the tag exists. If the repository does not have `target`, the run's commit is tagged.
  Result<> add_tag(const std::string& tag, const std::string& target);

  // The number of times that refs have changed.
  int changes() const { return changes_; }
  void count_change() { ++changes_; }

 private:
  Result<> copy_snapshot(const store::Git& copy);

  store::Snapshot& snapshot_;
  std::string scratch_;
  mutable std::mutex mutex_;
  std::map<std::string, store::Git> made_;
  std::atomic<int> changes_ = 0;
};

// Maps full ref names to object ids. An example of `prefix` is "refs/tags".
Result<StringMap> list_refs(const store::Git& git, const std::string& prefix = "refs");

}  // namespace wheelmill::forge
