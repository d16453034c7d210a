#include "store/source/snapshot.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "store/source/working_tree.hpp"

namespace wheelmill::store {
namespace {

Result<> copy_refs(const Git& ours, const Git& theirs) {
  constexpr std::string_view origin = "refs/remotes/origin/";
  const auto listing = TRY(theirs(
      {"for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags", std::string(origin)}));
  StringMap refs;
  for (const auto line : split_lines(listing)) {
    const auto words = split(line, ' ');
    // Local branches are listed first, so they take precedence over origin's.
    const auto name = line.starts_with(origin) ? fmt::format("refs/heads/{}", words[0].substr(origin.size()))
                                               : std::string(words[0]);
    if (name != "refs/heads/HEAD") refs.emplace(name, words.back());
  }
  std::string packed;
  for (const auto& [name, object] : refs) packed += fmt::format("{} {}\n", object, name);
  return write_file(ours.directory + "/packed-refs", packed);
}

// A tag is made as an annotated tag with the current date, so that `git describe` prefers it to older tags of
// the same commit.
Result<> move_ref(Git git, const std::string& ref, const std::string& commit) {
  constexpr std::string_view tags = "refs/tags/";
  git.variables.merge(snapshot_identity(""));
  TRY(ref.starts_with(tags) ? git({"tag", "--force", "--no-sign", "--message=A rehearsal", "--",
                                   ref.substr(tags.size()), commit})
                            : git({"update-ref", ref, commit}));
  return {};
}

}  // namespace

Result<> Snapshot::freeze() {
  if (source_.uncommitted_changes) TRY(repository());
  return {};
}

Result<Git> Snapshot::repository() {
  const std::lock_guard lock(mutex_);
  if (!made_) made_ = make();
  return *made_;
}

Result<> Snapshot::add_changes(const Git& ours) {
  auto frozen = TRY(commit_working_tree(ours, source_.directory, private_files_));
  source_.untracked_files = std::move(frozen.untracked_files);
  if (frozen.commit_without_logs != frozen.commit) source_.commit_without_logs = frozen.commit_without_logs;
  // Private files may have been the only changes.
  source_.uncommitted_changes = frozen.commit != source_.commit;
  if (source_.uncommitted_changes) source_.parent = std::exchange(source_.commit, frozen.commit);
  return {};
}

// A rerun may name a secret file that the earlier run treated as part of the source.
Result<> Snapshot::remove_private_files(const Git& ours) {
  const auto cleaned = TRY(commit_without_private_files(ours, source_, private_files_));
  if (cleaned.commit == source_.commit) return {};
  std::erase_if(source_.untracked_files,
                [&](const auto& file) { return std::ranges::count(cleaned.removed_files, file) > 0; });
  source_.commit = cleaned.commit;
  source_.commit_without_logs.clear();
  return move_ref(ours, ref_, source_.commit);
}

Result<Git> Snapshot::make() {
  constexpr size_t sha1_digits = 40;
  if (source_.commit.size() > sha1_digits)
    return fail("wheelmill does not support repositories with SHA-256 objects");
  if (is_directory(directory_)) {
    Git earlier{directory_, {{"GIT_DIR", directory_}}};
    if (!earlier({"cat-file", "-e", source_.commit + "^{tree}"}))
      return fail("the run's source, commit {}, is gone from {}", source_.commit, source_.directory);
    TRY(remove_private_files(earlier));
    return earlier;
  }
  Git ours = TRY(init_bare(directory_));
  if (source_.is_repository) {
    TRY(borrow_objects(ours, source_.directory));
    TRY(copy_refs(ours, {source_.directory}));
  }
  if (source_.uncommitted_changes) TRY(add_changes(ours));
  if (ours.find_commit(ref_) != source_.commit) TRY(move_ref(ours, ref_, source_.commit));
  return ours;
}

}  // namespace wheelmill::store
