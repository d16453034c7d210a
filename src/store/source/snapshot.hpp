// The run's source, frozen as a commit in a repository of our own.
//
// That repository borrows the objects of the user's and of its submodules, and has their branches and tags
// as GitHub would. Uncommitted changes become one more commit, so that later edits cannot reach the run.
#pragma once

#include <mutex>
#include <optional>

#include "store/source/git.hpp"
#include "store/source/source.hpp"

namespace wheelmill::store {

class Snapshot {
 public:
  // `directory` is where the repository will be made, unless an earlier run's is there, and `ref` what will
  // point to the commit there. `private_files` hold secrets or variables: under whatever name or link they
  // lie in the source, only their committed contents enter the snapshot.
  Snapshot(Source source, std::string directory, std::string ref, Strings private_files = {})
      : source_(std::move(source)),
        directory_(std::move(directory)),
        ref_(std::move(ref)),
        private_files_(std::move(private_files)) {}

  // Call it before anything else. With nothing uncommitted it costs nothing.
  Result<> freeze();
  // After `freeze`, its commit holds the uncommitted changes.
  const Source& source() const { return source_; }
  // Made on first use. Safe from several threads.
  Result<Git> repository();

 private:
  Result<Git> make();
  Result<> add_changes(const Git& ours);
  Result<> remove_private_files(const Git& ours);

  Source source_;
  std::string directory_;
  std::string ref_;
  Strings private_files_;
  std::mutex mutex_;
  std::optional<Result<Git>> made_;
};

}  // namespace wheelmill::store
