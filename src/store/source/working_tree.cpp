#include "store/source/working_tree.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/files.hpp"

namespace wheelmill::store {
namespace {

bool is_work_tree(const std::string& directory) { return link_info(directory + "/.git").has_value(); }

Result<Strings> list_paths(const Git& git, const Strings& arguments) {
  const auto listing = TRY(git(arguments));
  Strings paths;
  for (const auto name : split(listing, '\0')) {
    // A trailing slash marks a nested repository that is not a submodule.
    if (!name.empty() && !name.ends_with('/')) paths.emplace_back(name);
  }
  return paths;
}

// Runs `git update-index OPTIONS` on these paths.
Result<> update_index(const Git& git, Strings options, const Strings& paths) {
  if (paths.empty()) return {};
  options.insert(options.begin(), "update-index");
  options.insert(options.end(), {"-z", "--stdin"});
  TRY(git(options, join(paths, std::string(1, '\0')) + '\0'));
  return {};
}

// The files that are not ignored and not yet in the index.
Result<Strings> new_files(const Git& git) {
  // If the directory is inside a larger repository, use that repository's ignore rules, unless they ignore
  // the whole directory.
  if (!is_work_tree(git.directory)) {
    auto files = list_paths({git.directory}, {"ls-files", "-z", "--cached", "--others", "--exclude-standard",
                                              "--", without_reports});
    if (files && !files->empty()) return files;
  }
  return list_paths(git, {"ls-files", "-z", "--others", "--exclude-standard", "--", without_reports});
}

// Recognises files by device and inode, so that symbolic links, hard links and /dev/stdin all match.
// A file or directory called .secrets is always private, wherever it is.
class PrivateFiles {
 public:
  explicit PrivateFiles(const Strings& paths) {
    for (const auto& path : paths) {
      if (const auto id = identify(path)) ids_.insert(*id);
    }
  }

  // Removes the private files from `paths`, and returns them. The paths are relative to `directory`.
  Strings extract(const std::string& directory, Strings& paths) const {
    Strings found;
    std::erase_if(paths, [&](const std::string& path) {
      const bool is_named = ("/" + path + "/").contains("/.secrets/");
      const auto id = is_named || !ids_.empty() ? identify(join_path(directory, path)) : std::nullopt;
      const bool is_private = id && (is_named || ids_.contains(*id));
      if (is_private) found.push_back(path);
      return is_private;
    });
    return found;
  }

 private:
  using Id = std::pair<dev_t, ino_t>;

  static std::optional<Id> identify(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return Id{status.st_dev, status.st_ino};
  }

  std::set<Id> ids_;
};

// Resets these index entries to their state in the commit `base`. If `base` is empty, it removes them.
Result<> restore_entries(const Git& git, const std::string& base, const Strings& paths) {
  TRY(update_index(git, {"--force-remove"}, paths));
  if (base.empty() || paths.empty()) return {};
  Strings arguments{"--literal-pathspecs", "ls-tree", "-r", "-z", base, "--"};
  arguments.insert(arguments.end(), paths.begin(), paths.end());
  TRY(git({"update-index", "-z", "--index-info"}, TRY(git(arguments))));
  return {};
}

// Returns the untracked files that it added.
Result<Strings> add_files(const Git& git, const std::string& head, const PrivateFiles& private_files) {
  auto untracked = TRY(new_files(git));
  private_files.extract(git.directory, untracked);
  auto tracked = TRY(list_paths(git, {"ls-files", "-z"}));
  const auto withheld = private_files.extract(git.directory, tracked);
  // Remove the private files from the index first, so that `git add` does not store their contents.
  TRY(update_index(git, {"--force-remove"}, withheld));
  if (!tracked.empty()) TRY(git({"add", "--update"}));
  TRY(restore_entries(git, head, withheld));
  TRY(update_index(git, {"--add", "--remove"}, untracked));
  return untracked;
}

// Commits the index on top of `head`. Returns `head` itself if nothing has changed.
Result<std::string> commit_index(Git git, const std::string& head) {
  // A partial clone lacks the files outside its sparse checkout.
  const auto tree = TRY(git({"write-tree", "--missing-ok"}));
  if (!head.empty() && tree == TRY(git({"rev-parse", head + "^{tree}"}))) return head;

  // Do not use the current time, so that the same files give the same commit in every run.
  const auto date = head.empty() ? "2000-01-01T00:00:00Z"
                                 : TRY(git({"log", "-1", "--no-show-signature", "--format=%cI", head, "--"}));
  git.variables.merge(snapshot_identity(date));
  Strings arguments{"commit-tree", "--no-gpg-sign", "-m", "Uncommitted changes", tree};
  if (!head.empty()) arguments.insert(arguments.end(), {"-p", head});
  return git(arguments);
}

Result<> set_gitlinks(const Git& git, const std::vector<Gitlink>& links) {
  for (const auto& link : links) TRY(git({"update-index", "--cacheinfo", "160000", link.commit, link.path}));
  return {};
}

Result<FrozenTree> commit_directory(const Git& ours, const std::string& directory,
                                    const PrivateFiles& private_files) {
  const auto temporary = TRY(TemporaryDirectory::create(ours.directory));
  const auto index = temporary.path() + "/index";
  Git git{directory,
          {{"GIT_DIR", ours.directory}, {"GIT_WORK_TREE", directory}, {"GIT_INDEX_FILE", index}},
          {"filter.lfs.clean=", "filter.lfs.process=", "filter.lfs.required=false"}};
  std::string head;
  if (is_work_tree(directory)) {
    // Use the user's settings and a copy of their index, but redirect all of git's writes to our directories.
    // The Git LFS filter must run: git reads a file again when its time has changed, and must then get the
    // same LFS pointer that the index has.
    const Git theirs{directory};
    git.variables = {{"GIT_OBJECT_DIRECTORY", ours.directory + "/objects"}, {"GIT_INDEX_FILE", index}};
    git.settings = {"lfs.storage=" + temporary.path() + "/lfs"};
    head = theirs.find_commit("HEAD");
    const auto their_index = TRY(git_path(theirs, "index"));
    if (is_file(their_index)) TRY(copy_file_with_time(their_index, index));
  }
  FrozenTree frozen{.untracked_files = TRY(add_files(git, head, private_files))};
  auto logs = frozen.untracked_files;
  std::erase_if(logs, [](const auto& path) { return !is_log_file(path); });

  std::vector<Gitlink> links;
  std::vector<Gitlink> links_without_logs;  // Only the links that differ from those in `links`.
  for (const auto& link : TRY(list_gitlinks(git, TRY(git({"write-tree", "--missing-ok"}))))) {
    const auto submodule = join_path(directory, link.path);
    if (!is_work_tree(submodule)) continue;
    TRY(borrow_objects(ours, submodule));
    const auto inner = TRY(commit_directory(ours, submodule, private_files));
    links.push_back({link.path, inner.commit});
    if (inner.commit_without_logs != inner.commit)
      links_without_logs.push_back({link.path, inner.commit_without_logs});
    for (const auto& file : inner.untracked_files)
      frozen.untracked_files.push_back(join_path(link.path, file));
  }
  TRY(set_gitlinks(git, links));
  frozen.commit_without_logs = frozen.commit = TRY(commit_index(git, head));
  if (logs.empty() && links_without_logs.empty()) return frozen;

  TRY(update_index(git, {"--force-remove"}, logs));
  TRY(set_gitlinks(git, links_without_logs));
  frozen.commit_without_logs = TRY(commit_index(git, head));
  return frozen;
}

// Rewrites `commit` without the private files. `commit` holds the uncommitted changes of the working tree
// `directory`, on top of `base`.
Result<CleanedCommit> clean_commit(const Git& ours, const std::string& directory, const std::string& commit,
                                   const std::string& base, const PrivateFiles& private_files) {
  const auto temporary = TRY(TemporaryDirectory::create(ours.directory));
  // Git needs a working tree to edit an index. An empty one will do.
  const Git git{temporary.path(),
                {{"GIT_DIR", ours.directory},
                 {"GIT_WORK_TREE", temporary.path()},
                 {"GIT_INDEX_FILE", temporary.path() + "/index"}}};
  auto changed = TRY(list_paths(
      git, base.empty() ? Strings{"ls-tree", "-r", "-z", "--name-only", commit}
                        : Strings{"diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", base, commit}));
  CleanedCommit cleaned{commit, private_files.extract(directory, changed)};
  const auto own_files = cleaned.removed_files;

  std::vector<Gitlink> links;
  for (const auto& link : TRY(list_gitlinks(git, commit))) {
    const auto author = git({"log", "-1", "--no-show-signature", "--format=%ae", link.commit, "--"});
    if (author != snapshot_identity("").at("GIT_AUTHOR_EMAIL")) continue;
    const auto inner = TRY(clean_commit(ours, join_path(directory, link.path), link.commit,
                                        git.find_commit(link.commit + "^"), private_files));
    links.push_back({link.path, inner.commit});
    for (const auto& file : inner.removed_files) cleaned.removed_files.push_back(join_path(link.path, file));
  }
  if (cleaned.removed_files.empty()) return cleaned;

  TRY(git({"read-tree", commit}));
  TRY(restore_entries(git, base, own_files));
  TRY(set_gitlinks(git, links));
  cleaned.commit = TRY(commit_index(git, base));
  // Keep a blob that another file also uses, for example when both files are empty.
  const auto kept = TRY(git({"ls-tree", "-r", cleaned.commit}));
  for (const auto& file : own_files) {
    const auto blob = TRY(git({"rev-parse", fmt::format("{}:{}", commit, file)}));
    if (!kept.contains(blob))
      TRY(remove_tree(fmt::format("{}/objects/{}/{}", ours.directory, blob.substr(0, 2), blob.substr(2))));
  }
  return cleaned;
}

}  // namespace

Result<> borrow_objects(const Git& ours, const std::string& directory) {
  const Git theirs{directory};
  TRY(append_to_file(ours.directory + "/objects/info/alternates", TRY(git_path(theirs, "objects")) + "\n"));
  if (const auto shallow = read_file(TRY(git_path(theirs, "shallow")))) {
    TRY(append_to_file(ours.directory + "/shallow", *shallow));
  }
  if (!is_file(directory + "/.gitmodules")) return {};
  const auto paths =
      theirs({"config", "-z", "--file", ".gitmodules", "--get-regexp", "\\.path$"}).value_or("");
  for (const auto entry : split(paths, '\0')) {
    const auto submodule = normal_path(join_path(directory, entry.substr(entry.find('\n') + 1)));
    if (submodule != directory && is_within(submodule, directory) && is_work_tree(submodule)) {
      TRY(borrow_objects(ours, submodule));
    }
  }
  return {};
}

StringMap snapshot_identity(const std::string& date) {
  StringMap variables;
  for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    variables.insert({{role + "NAME", "wheelmill"}, {role + "EMAIL", "wheelmill@localhost"}});
    if (!date.empty()) variables[role + "DATE"] = date;
  }
  return variables;
}

bool is_log_file(std::string_view path) {
  constexpr std::array log_names{"*.log", "*.log.[0-9]*", "*.log.gz", "*.out",
                                 "*.err", "*.stdout",     "*.stderr"};
  constexpr std::array<std::string_view, 6> log_words{"log", "logs", "out", "output", "stdout", "stderr"};
  const auto name = to_lower(file_name(path));
  if (std::ranges::any_of(log_names, [&](const char* pattern) { return matches_name(pattern, name); }))
    return true;
  // A text file counts if a word of its path says so, as in log2.txt or logs/first.
  if (name.contains('.') && !name.ends_with(".txt")) return false;
  if (name == "cmakelists.txt" || name == "makefile") return false;
  auto letters = to_lower(path);
  std::ranges::replace_if(letters, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  return std::ranges::any_of(split_words(letters),
                             [&](auto word) { return std::ranges::count(log_words, word) > 0; });
}

Result<FrozenTree> commit_working_tree(const Git& ours, const std::string& directory,
                                       const Strings& private_files) {
  return commit_directory(ours, directory, PrivateFiles(private_files));
}

Result<CleanedCommit> commit_without_private_files(const Git& ours, const Source& source,
                                                   const Strings& private_files) {
  return clean_commit(ours, source.directory, source.commit, source.parent, PrivateFiles(private_files));
}

}  // namespace wheelmill::store
