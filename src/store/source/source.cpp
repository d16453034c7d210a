#include "store/source/source.hpp"

#include <algorithm>
#include <thread>

#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "store/source/git.hpp"

namespace wheelmill::store {
namespace {

Result<> read_status(const Git& git, Source& source) {
  const auto status =
      TRY(git({"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames",
               "--untracked-files=normal", "--ignore-submodules=none", "--", without_reports}));
  for (const auto line : split_lines(status)) {
    const auto words = split(line, ' ');
    if (words[0] != "#") {
      source.uncommitted_changes = true;
    } else if (words.size() == 3 && words[1] == "branch.oid" && words[2] != "(initial)") {
      source.commit = words[2];
    } else if (words.size() == 3 && words[1] == "branch.head" && words[2] != "(detached)") {
      source.ref = fmt::format("refs/heads/{}", words[2]);
    }
  }
  if (source.ref.empty()) {
    const auto tag = git({"describe", "--tags", "--exact-match"});
    source.ref = tag ? "refs/tags/" + *tag : "refs/heads/detached";
  }
  return {};
}

void read_commit(const Git& git, const std::string& commit, Source& source) {
  const auto text =
      git({"log", "-1", "--no-show-signature", "--format=%P%x00%an%x00%ae%x00%cI%x00%B", commit, "--"})
          .value_or("");
  const auto fields = split(text, '\0');
  if (fields.size() < 5) return;
  source.parent = split(fields[0], ' ')[0];
  source.author = fields[1];
  source.author_email = fields[2];
  source.date = fields[3];
  source.message = trim(fields[4]);
}

// Returns the full name of an existing ref, and its commit. It also finds a branch that only origin has.
std::pair<std::string, std::string> find_ref(const Git& git, const std::string& ref) {
  constexpr std::string_view heads = "refs/heads/";
  const auto names =
      ref.starts_with("refs/") ? Strings{ref} : Strings{"refs/heads/" + ref, "refs/tags/" + ref};
  for (const auto& name : names) {
    auto commit = git.find_commit(name);
    if (commit.empty() && name.starts_with(heads)) {
      commit = git.find_commit("refs/remotes/origin/" + name.substr(heads.size()));
    }
    if (!commit.empty()) return {name, commit};
  }
  return {};
}

Result<> apply_ref(const Git& git, const std::string& ref, Source& source) {
  auto [name, commit] = source.is_repository ? find_ref(git, ref) : std::pair<std::string, std::string>();
  if (const auto remote = ref.starts_with("refs/remotes/") ? ref : "refs/remotes/" + ref;
      source.is_repository && (name.empty() || name == remote) && !git.find_commit(remote).empty()) {
    // On GitHub, "origin/dev" is the branch "dev".
    name = "refs/heads/" + remote.substr(remote.find('/', std::string_view("refs/remotes/").size()) + 1);
    commit = git.find_commit(remote);
  }
  if (name.empty() && ref.starts_with("refs/") && git({"check-ref-format", ref})) name = ref;
  if (name.empty() && source.is_repository) commit = git.find_commit(ref);
  if (name.empty() && commit.empty()) {
    return fail("--ref {} names no branch, tag or commit", ref)
        .help("to rehearse a tag that does not exist yet, write it in full, as refs/tags/v1.0");
  }
  if (!name.empty()) source.ref = name;
  if (!commit.empty() && commit != source.commit) {
    source.commit = commit;
    source.uncommitted_changes = false;
    read_commit(git, commit, source);
  }
  return {};
}

// Reads the repository's name and its default branch. One call to `git config` gives both, because it also
// lists the branches that have an upstream.
void read_origin(const Git& git, Source& source) {
  const auto settings =
      git({"config", "--get-regexp", R"(^(remote\.origin\.url|branch\.(main|master)\.remote)$)"})
          .value_or("");
  for (const auto line : split_lines(settings)) {
    if (line.starts_with("remote.")) source.repository = repository_of_url(line.substr(line.find(' ') + 1));
  }
  const auto has = [&](const std::string& branch) {
    return settings.contains("branch." + branch) || is_file(git.directory + "/.git/refs/heads/" + branch);
  };
  if (has("master") && !has("main")) source.default_branch = "master";
}

// Makes a repository name from the directory's name. It replaces special characters as GitHub does.
std::string local_name(const std::string& directory) {
  auto name = file_name(directory);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '_'; }, '-');
  return "local/" + (name.empty() ? "root" : name);
}

}  // namespace

bool is_local_repository(std::string_view repository) { return repository.starts_with("local/"); }

std::string project_suffix(const Source& source) {
  if (!is_local_repository(source.repository)) return "";
  return "-" + hash::Sha256().add(source.directory).hex().substr(0, 16);
}

Result<Source> inspect_source(const std::string& directory, const std::string& ref) {
  Source source{.directory = directory, .is_repository = link_info(directory + "/.git").has_value()};
  const Git git{directory};
  if (source.is_repository) {
    // These three calls take most of a short run's time, so they run in parallel. They write different
    // fields.
    const std::jthread commit([&] { read_commit(git, "HEAD", source); });
    const std::jthread origin([&] { read_origin(git, source); });
    TRY(read_status(git, source));
  } else {
    source.ref = "refs/heads/main";
  }
  if (source.commit.empty()) source.uncommitted_changes = true;
  if (source.repository.empty()) source.repository = local_name(directory);
  if (!ref.empty()) TRY(apply_ref(git, ref, source));
  return source;
}

std::string branch_commit(const Source& source, const std::string& branch) {
  return source.is_repository ? find_ref({source.directory}, "refs/heads/" + branch).second : "";
}

std::optional<Strings> changed_files(const Source& source, const std::string& base) {
  if (source.commit.empty()) return std::nullopt;
  const Git git{source.directory};
  auto since = source.uncommitted_changes ? source.commit : source.parent;
  if (!base.empty()) {
    const auto fork = git({"merge-base", branch_commit(source, base), source.commit}).value_or("");
    // On the base branch itself, the last change stands in for the pull request.
    if (fork != source.commit) since = fork;
  }
  if (since.empty()) return std::nullopt;

  Strings arguments{"diff", "--name-only", "--no-renames", "-z", since};
  if (!source.uncommitted_changes) arguments.push_back(source.commit);
  auto names = git(arguments).value_or("");
  if (source.uncommitted_changes)
    names += git({"ls-files", "-z", "--others", "--exclude-standard", "--", without_reports}).value_or("");
  Strings files;
  for (const auto name : split(names, '\0')) {
    if (!name.empty()) files.emplace_back(name);
  }
  return files;
}

}  // namespace wheelmill::store
