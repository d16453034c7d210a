// Works out which source a run uses, from the user's directory and `--ref`.
//
// These functions only read. snapshot.hpp freezes the source when a run starts.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::store {

// A git pathspec that excludes wheelmill's reports. Writing a report must not count as a change to the
// source, because a release takes over only those earlier assets that were built from the same source.
inline constexpr const char* without_reports = ":(exclude,glob)**/wheelmill-report-*.html";

struct Source {
  std::string directory;
  bool is_repository = false;  // If false, the directory's files are treated as a first commit.
  std::string repository;      // "owner/name".
  std::string ref;             // "refs/heads/main" or "refs/tags/v1.0".
  std::string commit;          // Empty if the repository has no commit yet.
  bool uncommitted_changes = false;
  std::string default_branch = "main";

  // Snapshot::freeze fills in these two.
  Strings untracked_files;
  // The commit that the source would have without its untracked log files. Empty if it has no such files.
  std::string commit_without_logs;

  // Details of the commit.
  std::string parent;
  std::string message;
  std::string author;
  std::string author_email;
  std::string date;  // ISO 8601.
};

// Whether this is the name of a project without an origin. Such a project is named after its directory, so
// several projects can have the same name.
bool is_local_repository(std::string_view repository);
// Returns "" if the repository's name identifies the project. Otherwise it returns a suffix for that name,
// which keeps the project's caches and concurrency groups apart from those of other projects.
std::string project_suffix(const Source& source);

// `ref` is the value of `--ref`. It may be empty, a branch, a tag, a commit, or a full ref that need not
// exist.
Result<Source> inspect_source(const std::string& directory, const std::string& ref);

// Returns an empty string if the branch exists neither locally nor at origin.
std::string branch_commit(const Source& source, const std::string& branch);

// Returns the files that changed since the source diverged from the branch `base`. Without a base, returns
// the uncommitted changes if there are any, and otherwise the files of the last commit. Returns nothing if
// there is no commit to compare with.
std::optional<Strings> changed_files(const Source& source, const std::string& base);

}  // namespace wheelmill::store
