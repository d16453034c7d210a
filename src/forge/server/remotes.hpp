// Where a run's pushes go: repositories in its scratch directory, which end with it.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "store/source/snapshot.hpp"

namespace wheelmill::forge {

// Safe to use from several threads. Each repository is made on first use.
class Remotes {
 public:
  Remotes(store::Snapshot& snapshot, std::string scratch)
      : snapshot_(snapshot), scratch_(std::move(scratch)) {}

  const store::Source& source() const { return snapshot_.source(); }
  // `repository` is "owner/name".
  bool is_own(std::string_view repository) const {
    return equal_ignoring_case(repository, source().repository);
  }

  // The run's own repository, which starts as a copy of the snapshot. That stays as it is, for the jobs
  // that check out the run's commit.
  Result<store::Git> own() { return at("github.com/" + source().repository); }
  // `address` is "host/path". Any but the run's own starts empty.
  Result<store::Git> at(const std::string& address);
  bool has(const std::string& address) const;

  // Leaves a tag that exists alone. A target that the repository lacks stands for the run's commit.
  Result<> add_tag(const std::string& tag, const std::string& target);

  // How often refs have changed.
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

// Whole names to object ids. `prefix` is such as "refs/tags".
Result<StringMap> list_refs(const store::Git& git, const std::string& prefix = "refs");

}  // namespace wheelmill::forge
