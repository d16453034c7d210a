// Turns the user's working tree into a commit in the snapshot's repository, which the functions call `ours`.
//
// Nothing is written to the user's repository. The same files give the same commit in every run, whatever
// their modification times are.
#pragma once

#include "store/source/git.hpp"
#include "store/source/source.hpp"

namespace wheelmill::store {

// Lets `ours` read the objects of the repository in `directory`, and of its submodules.
Result<> borrow_objects(const Git& ours, const std::string& directory);

// Git's environment variables for the author of a snapshot. An empty `date` means now.
StringMap snapshot_identity(const std::string& date);

// Whether a file's name marks it as the saved output of a command, such as build.log or slurm-12.out.
bool is_log_file(std::string_view path);

struct FrozenTree {
  std::string commit;               // HEAD, if there are no changes.
  std::string commit_without_logs;  // The commit without the untracked log files.
  Strings untracked_files;
};

// Each of `private_files` is committed as HEAD has it, or left out if HEAD does not have it.
Result<FrozenTree> commit_working_tree(const Git& ours, const std::string& directory,
                                       const Strings& private_files);

struct CleanedCommit {
  std::string commit;
  Strings removed_files;
};

// Rewrites an earlier snapshot so that each of `private_files` is as in the user's own commit, or is left
// out. Also deletes the private contents from `ours`.
Result<CleanedCommit> commit_without_private_files(const Git& ours, const Source& source,
                                                   const Strings& private_files);

}  // namespace wheelmill::store
