#include "store/snapshot.hpp"

#include "base/files.hpp"

namespace wheelmill::store {
namespace {

bool is_work_tree(const std::string& folder) { return link_info(folder + "/.git").has_value(); }

Result<std::string> git_path(const Git& git, const std::string& name) {
  return join_path(git.folder, TRY(git({"rev-parse", "--git-path", name})));
}

Result<> borrow_objects(const Git& ours, const std::string& folder) {
  const Git theirs{folder};
  TRY(append_to_file(ours.folder + "/objects/info/alternates", TRY(git_path(theirs, "objects")) + "\n"));
  if (const auto shallow = read_file(TRY(git_path(theirs, "shallow")))) {
    TRY(append_to_file(ours.folder + "/shallow", *shallow));
  }
  if (!is_file(folder + "/.gitmodules")) return {};
  const auto paths =
      theirs({"config", "-z", "--file", ".gitmodules", "--get-regexp", "\\.path$"}).value_or("");
  for (const auto entry : split(paths, '\0')) {
    const auto submodule = normal_path(join_path(folder, entry.substr(entry.find('\n') + 1)));
    if (submodule != folder && is_within(submodule, folder) && is_work_tree(submodule)) {
      TRY(borrow_objects(ours, submodule));
    }
  }
  return {};
}

Result<> copy_refs(const Git& ours, const Git& theirs) {
  constexpr std::string_view origin = "refs/remotes/origin/";
  const auto listing = TRY(theirs(
      {"for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags", std::string(origin)}));
  StringMap refs;
  for (const auto line : split_lines(listing)) {
    const auto words = split(line, ' ');
    // Local branches are listed first, and win.
    const auto name = line.starts_with(origin) ? fmt::format("refs/heads/{}", words[0].substr(origin.size()))
                                               : std::string(words[0]);
    if (name != "refs/heads/HEAD") refs.emplace(name, words.back());
  }
  std::string packed;
  for (const auto& [name, object] : refs) packed += fmt::format("{} {}\n", object, name);
  return write_file(ours.folder + "/packed-refs", packed);
}

// The files that are not ignored and not yet in the index, each followed by a NUL.
Result<std::string> new_files(const Git& git) {
  const Strings list{"ls-files", "-z", "--others", "--exclude-standard", "--", without_reports};
  // Inside a larger repository, that one's rules hold. If it ignores the whole folder, it has none for it.
  auto names = is_work_tree(git.folder) ? ""
                                        : Git{git.folder}({"ls-files", "-z", "--cached", "--others",
                                                           "--exclude-standard", "--", without_reports})
                                              .value_or("");
  if (names.empty()) names = TRY(git(list));
  std::string files;
  for (const auto name : split(names, '\0')) {
    // A final slash marks a repository that is no submodule.
    if (!name.empty() && !name.ends_with('/')) files.append(name).push_back('\0');
  }
  return files;
}

Result<> add_files(Git git) {
  // Git LFS would write to the user's repository.
  git.settings = {"filter.lfs.clean=", "filter.lfs.process=", "filter.lfs.required=false"};
  if (!TRY(git({"ls-files"})).empty()) TRY(git({"add", "--update"}));
  TRY(git({"update-index", "--add", "--remove", "-z", "--stdin"}, TRY(new_files(git))));
  return {};
}

StringMap identity(const std::string& date) {
  StringMap variables;
  for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    variables.insert({{role + "NAME", "wheelmill"}, {role + "EMAIL", "wheelmill@localhost"}});
    if (!date.empty()) variables[role + "DATE"] = date;
  }
  return variables;
}

// A tag is annotated and dated now, so that `git describe` prefers it to older ones of the same commit.
Result<> move_ref(Git git, const std::string& ref, const std::string& commit) {
  constexpr std::string_view tags = "refs/tags/";
  git.variables.merge(identity(""));
  TRY(ref.starts_with(tags) ? git({"tag", "--force", "--no-sign", "--message=A rehearsal", "--",
                                   ref.substr(tags.size()), commit})
                            : git({"update-ref", ref, commit}));
  return {};
}

// The commit that holds the folder as it is, which is its HEAD when nothing differs.
Result<std::string> commit_folder(const Git& ours, const std::string& folder) {
  const auto index = fmt::format("{}/index-{}", ours.folder, random_name());
  Git git{folder, {{"GIT_DIR", ours.folder}, {"GIT_WORK_TREE", folder}, {"GIT_INDEX_FILE", index}}};
  std::string head;
  if (is_work_tree(folder)) {
    // The user's settings and index, with everything that git writes turned our way.
    const Git theirs{folder};
    git.variables = {{"GIT_OBJECT_DIRECTORY", ours.folder + "/objects"}, {"GIT_INDEX_FILE", index}};
    head = theirs.find_commit("HEAD");
    const auto their_index = TRY(git_path(theirs, "index"));
    if (is_file(their_index)) TRY(copy_file_with_time(their_index, index));
  }
  TRY(add_files(git));
  auto tree = TRY(git({"write-tree"}));
  for (const auto& link : TRY(list_gitlinks(git, tree))) {
    const auto submodule = join_path(folder, link.path);
    if (!is_work_tree(submodule)) continue;
    TRY(borrow_objects(ours, submodule));
    TRY(git({"update-index", "--cacheinfo", "160000", TRY(commit_folder(ours, submodule)), link.path}));
    tree = TRY(git({"write-tree"}));
  }
  if (!head.empty() && tree == TRY(git({"rev-parse", head + "^{tree}"}))) return head;

  // Nothing of the moment goes in, so that the same files give the same commit in every run.
  const auto date = head.empty() ? "2000-01-01T00:00:00Z"
                                 : TRY(git({"log", "-1", "--no-show-signature", "--format=%cI", head, "--"}));
  git.variables.merge(identity(date));
  Strings arguments{"commit-tree", "--no-gpg-sign", "-m", "Uncommitted changes", tree};
  if (!head.empty()) arguments.insert(arguments.end(), {"-p", head});
  return git(arguments);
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

Result<Git> Snapshot::make() {
  constexpr size_t sha1_digits = 40;
  if (source_.commit.size() > sha1_digits)
    return fail("wheelmill does not support repositories with SHA-256 objects");
  if (is_folder(folder_)) {
    Git earlier{folder_, {{"GIT_DIR", folder_}}};
    if (earlier({"cat-file", "-e", source_.commit + "^{tree}"})) return earlier;
    return fail("the run's source, commit {}, is gone from {}", source_.commit, source_.folder);
  }
  Git ours = TRY(init_bare(folder_));
  if (source_.is_repository) {
    TRY(borrow_objects(ours, source_.folder));
    TRY(copy_refs(ours, {source_.folder}));
  }
  if (source_.uncommitted_changes) {
    const auto commit = TRY(commit_folder(ours, source_.folder));
    if (commit != source_.commit) source_.parent = std::exchange(source_.commit, commit);
  }
  if (ours.find_commit(ref_) != source_.commit) TRY(move_ref(ours, ref_, source_.commit));
  return ours;
}

}  // namespace wheelmill::store
