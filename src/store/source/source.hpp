// Which source a run uses: what the user's directory and `--ref` say about it. Reads, and writes nothing.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::store {

// A pathspec. To write a report must not change the source, which would cost a release its earlier assets.
inline constexpr const char* without_reports = ":(exclude,glob)**/wheelmill-report-*.html";

struct Source {
  std::string directory;
  bool is_repository = false;  // Otherwise the directory's files are taken as a first commit.
  std::string repository;      // "owner/name".
  std::string ref;             // "refs/heads/main" or "refs/tags/v1.0".
  std::string commit;          // Empty when there is none yet.
  bool uncommitted_changes = false;
  std::string default_branch = "main";

  // Snapshot::freeze fills in these two.
  Strings untracked_files;
  // The commit that the source would be without its untracked logs. Empty when it has none.
  std::string commit_without_logs;

  // Of the commit.
  std::string parent;
  std::string message;
  std::string author;
  std::string author_email;
  std::string date;  // ISO 8601.
};

// `ref` is what the user gave: nothing, a whole ref that need not exist, a branch, a tag or a commit.
Result<Source> inspect_source(const std::string& directory, const std::string& ref);

// Empty when there is no such branch, here or at origin.
std::string branch_commit(const Source& source, const std::string& branch);

// The files that differ from where the source left the branch `base`. With no base, those that the last
// commit changed, or the uncommitted ones if there are any. Nothing when there is nothing to compare with.
std::optional<Strings> changed_files(const Source& source, const std::string& base);

}  // namespace wheelmill::store
