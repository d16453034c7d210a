#include "store/source/git.hpp"

#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::store {

Result<std::string> Git::operator()(const Strings& arguments, std::string_view input) const {
  auto environment = current_environment();
  // Git sets these when it runs wheelmill from a hook. They would point at the wrong repository.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}) {
    environment.erase(name);
  }
  StringMap all = variables;
  all.insert({{"GIT_OPTIONAL_LOCKS", "0"},
              {"GIT_TERMINAL_PROMPT", "0"},
              {"GIT_ASKPASS", ""},
              {"GIT_LFS_SKIP_SMUDGE", "1"}});
  all.merge(environment);

  Strings command{"git"};
  for (const char* setting : {"credential.helper=", "core.hooksPath=/dev/null", "core.fsmonitor=false",
                              "core.splitIndex=false", "gc.auto=0", "maintenance.auto=false"}) {
    command.insert(command.end(), {"-c", setting});
  }
  for (const auto& setting : settings) command.insert(command.end(), {"-c", setting});
  command.insert(command.end(), arguments.begin(), arguments.end());
  auto captured = TRY(capture({std::move(command), std::move(all), directory}, input, stop));
  if (captured.status != 0) return fail("git failed: {}", trim(captured.error));
  if (captured.output.ends_with('\n')) captured.output.pop_back();
  return std::move(captured.output);
}

std::string Git::find_commit(const std::string& name) const {
  return (*this)({"rev-parse", "--quiet", "--verify", "--end-of-options", name + "^{commit}"}).value_or("");
}

Result<std::string> git_path(const Git& git, const std::string& name) {
  return join_path(git.directory, TRY(git({"rev-parse", "--git-path", name})));
}

std::optional<std::string> find_partial_clone(const std::string& directory) {
  const Git git{directory, {{"GIT_DIR", link_info(directory + "/.git") ? directory + "/.git" : directory}}};
  const auto own = git_path(git, "objects");
  if (!own) return std::nullopt;
  const auto directories = *own + "\n" + read_file(*own + "/info/alternates").value_or("");
  for (const auto directory : split_lines(directories)) {
    for (const auto& name : list_directory(join_path(directory, "pack")).value_or(Strings{})) {
      if (name.ends_with(".promisor")) return std::string(directory);
    }
  }
  return std::nullopt;
}

Result<Git> init_bare(const std::string& directory) {
  TRY(make_directories(directory));
  Git git{directory, {{"GIT_DIR", directory}}};
  TRY(git({"init", "--quiet", "--bare", "--template="}));
  return git;
}

Result<std::vector<Gitlink>> list_gitlinks(const Git& git, const std::string& tree) {
  constexpr std::string_view start = "160000 commit ";
  std::vector<Gitlink> links;
  const auto listing = TRY(git({"ls-tree", "-r", "-z", tree}));
  for (auto entry : split(listing, '\0')) {
    if (!entry.starts_with(start)) continue;
    entry.remove_prefix(start.size());
    const size_t tab = entry.find('\t');
    links.push_back({std::string(entry.substr(tab + 1)), std::string(entry.substr(0, tab))});
  }
  return links;
}

std::string repository_of_url(std::string_view url) {
  if (!url.contains(':') || url.starts_with("file:")) return {};
  while (url.ends_with('/')) url.remove_suffix(1);
  if (url.ends_with(".git")) url.remove_suffix(4);
  const auto path = replace_all(url, ":", "/");
  const auto parts = split(path, '/');
  if (parts.size() < 3 || parts[parts.size() - 2].empty()) return {};
  return fmt::format("{}/{}", parts[parts.size() - 2], parts.back());
}

}  // namespace wheelmill::store
