#include "actions/checkout/repositories.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace wheelmill::actions {
namespace {

constexpr std::string_view github = "https://github.com/";
constexpr std::string_view heads = "refs/heads/";

struct Resolved {
  std::string ref;     // The full ref, as GitHub names it.
  std::string source;  // The ref or commit to request from the origin.
};

// If a branch and a tag have the same name, the branch is used. A mirror that is an ordinary clone may have
// the branch only under refs/remotes/origin.
Result<Resolved> resolve(const store::Git& git, const Origin& origin, const std::string& ref) {
  if (is_commit_id(ref)) return Resolved{"", ref};
  const auto branch = ref.starts_with(heads) ? ref.substr(heads.size()) : ref;
  std::vector<Resolved> choices{{ref, ref}};
  if (!ref.starts_with("refs/"))
    choices = {{"refs/heads/" + ref, "refs/heads/" + ref}, {"refs/tags/" + ref, "refs/tags/" + ref}};
  choices.push_back({"refs/heads/" + branch, "refs/remotes/origin/" + branch});

  Strings arguments{"ls-remote", "--symref", "--", origin.location, "HEAD"};
  for (const auto& choice : choices) arguments.push_back(choice.source);
  const auto listing = TRY(git(arguments));
  const auto words = split_words(listing);
  if (ref.empty()) {
    if (words.size() > 2 && words[0] == "ref:" && words[2] == "HEAD") {
      return Resolved{std::string(words[1]), std::string(words[1])};
    }
    if (words.size() > 1 && words[1] == "HEAD") return Resolved{"", std::string(words[0])};
    return fail("{} has no commits", origin.url);
  }
  for (const auto& choice : choices) {
    if (std::ranges::count(words, choice.source) > 0) return choice;
  }
  return fail("{} has no branch or tag \"{}\"", origin.url, ref)
      .help("to check out a commit, give its full hash");
}

// Returns the name under which actions/checkout stores a fetched ref.
std::string local_ref(const std::string& ref) {
  if (ref.starts_with(heads)) return "refs/remotes/origin/" + ref.substr(heads.size());
  return ref.starts_with("refs/pull/") ? "refs/remotes/" + ref.substr(5) : ref;
}

Result<Fetched> fetch_into(const std::string& directory, const Origin& origin, const FetchRequest& wanted,
                           const std::stop_token& stop) {
  auto git = TRY(store::init_bare(directory));
  git.stop = stop;
  const auto [ref, source] = TRY(resolve(git, origin, wanted.ref));
  Strings arguments{"-c",      "fetch.unpackLimit=1",    "-c", "protocol.version=2", "fetch",
                    "--quiet", "--no-recurse-submodules"};
  if (wanted.tags != FetchedTags::of_fetched_commits) arguments.emplace_back("--no-tags");
  arguments.push_back(wanted.depth > 0 ? fmt::format("--depth={}", wanted.depth) : "--update-shallow");
  arguments.insert(arguments.end(), {"--", origin.location,
                                     ref.empty() ? source : fmt::format("+{}:{}", source, local_ref(ref))});
  if (wanted.depth == 0) arguments.emplace_back("+refs/heads/*:refs/remotes/origin/*");
  if (wanted.depth == 0 || wanted.tags == FetchedTags::all)
    arguments.emplace_back("+refs/tags/*:refs/tags/*");
  if (auto fetched = git(arguments); !fetched) {
    const auto partial = origin.location.starts_with('/') && !stop.stop_requested()
                             ? store::find_partial_clone(origin.location)
                             : std::nullopt;
    if (!partial) return std::unexpected(std::move(fetched).error());
    return fail("this checkout needs objects that the partial clone {} may not have downloaded: {}",
                parent_path(*partial), fetched.error().message)
        .help(
            "download them in that clone with `git fetch --refetch --no-filter`, or check out less history");
  }
  if (wanted.lightweight_tag) TRY(git({"update-ref", ref, git.find_commit(ref)}));
  TRY(git({"pack-refs", "--all"}));
  git.stop = {};
  return Fetched{git, ref, git.find_commit(ref.empty() ? source : local_ref(ref))};
}

Result<std::string> submodule_url(const Origin& parent, const Fetched& fetched, const std::string& path) {
  const auto listing =
      fetched.git({"config", "-z", "--blob", fetched.commit + ":.gitmodules", "--list"}).value_or("");
  StringMap settings;
  for (const auto entry : split(listing, '\0')) {
    const size_t end = entry.find('\n');
    if (end != std::string_view::npos) settings.emplace(entry.substr(0, end), entry.substr(end + 1));
  }
  for (const auto& [key, value] : settings) {
    if (!key.ends_with(".path") || normal_path(value) != path) continue;
    const auto url = value_or(settings, key.substr(0, key.size() - 4) + "url");
    const size_t host = parent.url.find("://");
    if ((url.starts_with("../") || url.starts_with("./")) && host != std::string::npos) {
      return parent.url.substr(0, host + 3) + normal_path(join_path(parent.url.substr(host + 3), url));
    }
    return replace_all(url, "git@github.com:", github);
  }
  return fail(".gitmodules has no entry for the submodule {}", path);
}

}  // namespace

bool is_commit_id(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

Repositories::Repositories(store::Snapshot& snapshot, StringMap mirrors, std::string scratch, bool offline)
    : snapshot_(snapshot), mirrors_(std::move(mirrors)), scratch_(std::move(scratch)), offline_(offline) {}

Result<Origin> Repositories::mirror_or_network(const std::string& url) const {
  const auto repository = store::repository_of_url(url);
  if (const auto mirror = mirrors_.find(to_lower(repository)); mirror != mirrors_.end()) {
    return Origin{url, mirror->second};
  }
  if (!offline_ && url.starts_with("https://")) return Origin{url, url};
  return fail("{} has no mirror, and {}", url,
              offline_ ? "the run is offline" : "only https addresses are fetched")
      .help("name a local copy with --mirror {}=DIRECTORY", repository.empty() ? "OWNER/NAME" : repository);
}

Result<Origin> Repositories::origin_of(const std::string& repository) {
  const auto parts = split(repository, '/');
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
    return fail("the repository \"{}\" is not of the form owner/name", repository);
  }
  const auto url = std::string(github) + repository;
  if (equal_ignoring_case(repository, source().repository))
    return Origin{url, TRY(snapshot_.repository()).directory};
  return mirror_or_network(url);
}

Result<Origin> Repositories::origin_of_submodule(const Origin& parent, const Fetched& fetched,
                                                 const store::Gitlink& link) {
  const auto url = TRY(submodule_url(parent, fetched, link.path));
  // The snapshot contains the commits of its submodules. A mirror may have its submodules checked out.
  for (const auto& directory : {parent.location, join_path(parent.location, link.path)}) {
    const auto repository = link_info(directory + "/.git") ? directory + "/.git" : directory;
    const store::Git git{directory, {{"GIT_DIR", repository}}};
    if (directory.starts_with('/') && !git.find_commit(link.commit).empty()) return Origin{url, directory};
  }
  return mirror_or_network(url);
}

Result<Fetched> Repositories::fetch(const Origin& origin, const FetchRequest& wanted,
                                    const std::stop_token& stop) {
  std::unique_lock all(mutex_);
  Slot& slot = slots_[fmt::format("{}\n{}\n{} {} {} {}", origin.location, wanted.ref, wanted.depth,
                                  std::to_underlying(wanted.tags), wanted.lightweight_tag, wanted.changes)];
  all.unlock();
  const std::lock_guard one(slot.mutex);
  if (slot.fetched) return *slot.fetched;

  auto fetched = fetch_into(fmt::format("{}/fetched-{}", scratch_, random_name()), origin, wanted, stop);
  if (fetched) slot.fetched = *fetched;
  if (!fetched && fetched.error().help.empty() && origin.location == origin.url) {
    fetched.error().help =
        fmt::format("for a repository that is private or unreachable, pass --mirror {}=DIRECTORY",
                    store::repository_of_url(origin.url));
  }
  return fetched;
}

}  // namespace wheelmill::actions
