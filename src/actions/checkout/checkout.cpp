// actions/checkout. The engine fetches the commits, and sends the job a repository that holds only what the
// step asked for.
#include "actions/builtins.hpp"
#include "actions/checkout/repositories.hpp"
#include "actions/checkout/send_tar.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"
#include "forge/server/remotes.hpp"
#include "forge/server/service_redirects.hpp"

namespace wheelmill::actions {
namespace {

// Returns a git command that leaves the pointers of Git LFS as they are. Where git-lfs is installed, it would
// otherwise try to download the files from github.com.
Strings without_lfs(const Strings& arguments) {
  Strings command{
      "git", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.process=", "-c", "filter.lfs.required=false"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

enum class Submodules { none, direct, recursive };

struct Checkout {
  Step& step;
  int depth;

  Result<> send_repository(const Origin& origin, const Fetched& fetched, const std::string& directory) const {
    TRY(step.job().make_directory({directory + "/.git", true}));
    TRY(step.run({"git", "-c", "init.defaultBranch=master", "init", "--quiet"}, directory));
    TRY(step.run({"git", "remote", "add", "--", "origin", origin.url}, directory));
    Strings files{"shallow", "packed-refs"};
    for (const auto& name : TRY(list_directory(fetched.git.directory + "/objects/pack"))) {
      files.push_back("objects/pack/" + name);
    }
    for (const auto& file : files) {
      const auto local = join_path(fetched.git.directory, file);
      if (is_file(local)) TRY(step.job().send_file(local, join_path(directory + "/.git", file), step.stop()));
    }
    return {};
  }

  Result<> check_out(const Fetched& fetched, const std::string& directory) const {
    constexpr std::string_view heads = "refs/heads/";
    auto command = without_lfs({"checkout", "--quiet", "--force"});
    if (fetched.ref.starts_with(heads)) {
      const auto branch = fetched.ref.substr(heads.size());
      command.insert(command.end(), {"-B", branch, "refs/remotes/origin/" + branch});
    } else {
      command.insert(command.end(), {"--detach", fetched.commit});
    }
    TRY(step.run(command, directory));
    return {};
  }

  Result<> add_submodules(const Origin& parent, const Fetched& fetched, const std::string& directory,
                          Submodules submodules) const {
    if (submodules == Submodules::none) return {};
    const auto links = TRY(store::list_gitlinks(fetched.git, fetched.commit));
    auto& repositories = step.services().repositories;
    for (const auto& link : links) {
      const auto origin = TRY(repositories.origin_of_submodule(parent, fetched, link));
      const auto inner = TRY(repositories.fetch(origin, {link.commit, depth}, step.stop()));
      const auto path = join_path(directory, link.path);
      TRY(step.job().make_directory({path, true}));
      TRY(send_repository(origin, inner, path));
      TRY(check_out(inner, path));
      step.log(fmt::format("Submodule {} is at {}", link.path, link.commit));
      TRY(add_submodules(origin, inner, path,
                         submodules == Submodules::recursive ? submodules : Submodules::none));
    }
    if (!links.empty()) TRY(step.run({"git", "submodule", "--quiet", "init"}, directory));
    return {};
  }

  // Empties the directory, unless it already holds the same repository and `clean` is false.
  Result<> clear(const Origin& origin, const std::string& directory) const {
    if (to_lower(step.input("clean")) != "true") {
      const auto url = step.run({"git", "config", "--file", directory + "/.git/config", "remote.origin.url"});
      if (url == origin.url) return {};
    }
    return step.job().make_directory({directory, true});
  }

  // Copies the files without a repository. The real action does the same when git is missing, as it is in
  // many images.
  Result<> unpack_files(const Fetched& fetched, const std::string& directory) const {
    const auto staged = TRY(TemporaryDirectory::create(step.services().scratch));
    TRY(fetched.git({"archive", "--format=tar", "--output", staged.path() + "/files", fetched.commit}));
    TRY(step.job().make_directory({directory, true}));
    TRY(send_tar(step.job(), step.place(), staged.path() + "/files", directory, step.stop()));
    step.log("The job has no git, so the files were copied without a .git directory");
    return {};
  }

  Result<> apply_sparse_checkout(const std::string& directory) const {
    const auto patterns = step.input("sparse-checkout");
    if (patterns.empty()) return {};
    const bool cone = TRY(step.flag("sparse-checkout-cone-mode"));
    auto command = without_lfs({"sparse-checkout", "set", cone ? "--cone" : "--no-cone", "--"});
    for (const auto line : split_lines(patterns)) {
      if (!trim(line).empty()) command.emplace_back(trim(line));
    }
    TRY(step.run(command, directory));
    return {};
  }

  Result<> make_repository(const Origin& origin, const Fetched& fetched, const std::string& directory,
                           Submodules submodules, bool is_own) const {
    TRY(clear(origin, directory));
    TRY(send_repository(origin, fetched, directory));
    TRY(check_out(fetched, directory));
    TRY(add_submodules(origin, fetched, directory, submodules));
    TRY(apply_sparse_checkout(directory));
    if (!is_own) return {};
    const auto settings = directory + "/.git/config";
    return step.job().write_file(settings,
                                 TRY(step.job().read_file(settings)).append(forge::local_origin_setting));
  }
};

// Old releases fetch the run's own tag by its commit, and leave `fetch-tags` to git's automatic following of
// tags. git refuses to do both for one tag.
Result<> reproduce_tag_bugs(Step& step, FetchRequest& wanted) {
  const auto fixed = workflow::tag_of(workflow::checkout_tags_fixed);
  if (wanted.depth > 0 && wanted.tags == FetchedTags::all) wanted.tags = FetchedTags::of_fetched_commits;
  if (!step.input("ref").empty() || !wanted.ref.starts_with("refs/tags/")) return {};
  if (wanted.tags == FetchedTags::of_fetched_commits) {
    return fail(
               "before {}, actions/checkout fails for a tag when `fetch-tags` is true: git cannot fetch both "
               "the commit and the tag to {}",
               fixed, wanted.ref)
        .help("use {} or later, or `fetch-depth: 0`", fixed);
  }
  wanted.lightweight_tag = true;
  step.log(
      fmt::format("As on GitHub, actions/checkout before {} makes {} a lightweight tag", fixed, wanted.ref));
  return {};
}

Result<> run_checkout(Step& step) {
  auto& repositories = step.services().repositories;
  const auto& source = repositories.source();
  const auto directory = normal_path(step.place().resolve(step.input("path")));
  if (!is_within(directory, step.place().workspace))
    return fail("the path {} is not in the workspace", directory);

  const auto repository = step.input("repository").empty() ? source.repository : step.input("repository");
  const auto depth =
      step.input("fetch-depth").empty() ? 1 : parse_integer(step.input("fetch-depth")).value_or(0);
  FetchRequest wanted{step.input("ref"), static_cast<int>(std::max<int64_t>(depth, 0)),
                      TRY(step.flag("fetch-tags")) ? FetchedTags::all : FetchedTags::none};
  if (equal_ignoring_case(repository, source.repository)) {
    const auto event_ref = step.variable("GITHUB_REF");
    if (wanted.ref.empty()) wanted.ref = event_ref.starts_with("refs/pull/") ? event_ref : source.ref;
    // The local source is used for every pull request ref.
    if (wanted.ref.starts_with("refs/pull/")) wanted.ref = source.commit;
  }
  if (step.is_before(workflow::checkout_tags_fixed)) TRY(reproduce_tag_bugs(step, wanted));
  const auto asked = to_lower(step.input("submodules"));
  const auto submodules = asked == "recursive" ? Submodules::recursive
                          : asked == "true"    ? Submodules::direct
                                               : Submodules::none;

  auto origin = TRY(repositories.origin_of(repository));
  // As on GitHub, an explicit `ref` sees what this run has pushed. The default checkout stays at the run's
  // own commit.
  auto& remotes = step.services().remotes;
  if (remotes.is_own(repository) && remotes.changes() > 0 && !step.input("ref").empty()) {
    wanted.changes = remotes.changes();
    origin.location = TRY(remotes.own()).directory;
  }
  const auto fetched = TRY(repositories.fetch(origin, wanted, step.stop()));
  const Checkout checkout{step, wanted.depth};
  const bool may_lack_git = !step.place().container.empty() || step.place().is_windows();
  if (!may_lack_git || step.run({"git", "--version"})) {
    TRY(checkout.make_repository(origin, fetched, directory, submodules, remotes.is_own(repository)));
  } else if (submodules == Submodules::none) {
    TRY(checkout.unpack_files(fetched, directory));
  } else {
    return fail("submodules need git, and the job has none").help("install it in an earlier step");
  }

  step.log(fmt::format("Checked out {} of {} at {}", fetched.ref.empty() ? "a commit" : fetched.ref,
                       repository, fetched.commit));
  step.set_output("ref", is_commit_id(wanted.ref) ? "" : wanted.ref.empty() ? fetched.ref : wanted.ref);
  step.set_output("commit", fetched.commit);
  return {};
}

}  // namespace

Implementation checkout() { return {.run = run_checkout}; }

}  // namespace wheelmill::actions
