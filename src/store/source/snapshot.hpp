// Freezes the run's source as a commit, so that later edits cannot affect the run.
//
// The commit is in a separate repository, so that the user's repository is never changed. That repository
// borrows the objects of the user's repository and its submodules, and has the branches and tags that GitHub
// would have. Uncommitted changes become one more commit.
#pragma once

#include <mutex>
#include <optional>

#include "store/source/git.hpp"
#include "store/source/source.hpp"

namespace wheelmill::store {

class Snapshot {
 public:
  // The repository is created in `directory`, unless an earlier run's repository is already there. `ref` will
  // point to the commit. `private_files` hold secrets or variables. Only their committed contents enter the
  // snapshot, even if the source reaches them by another name or through a link.
  Snapshot(Source source, std::string directory, std::string ref, Strings private_files = {})
      : source_(std::move(source)),
        directory_(std::move(directory)),
        ref_(std::move(ref)),
        private_files_(std::move(private_files)) {}

  // Call this first. It does no work if there are no uncommitted changes.
  Result<> freeze();
  // After `freeze`, the source's commit includes the uncommitted changes.
  const Source& source() const { return source_; }
  // Creates the repository on first use. Safe to call from several threads.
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
