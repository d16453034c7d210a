#include "forge/server/remotes.hpp"

#include "base/files.hpp"

namespace wheelmill::forge {

Result<StringMap> list_refs(const store::Git& git, const std::string& prefix) {
  const auto listing = TRY(git({"for-each-ref", "--format=%(refname) %(objectname)", "--", prefix}));
  StringMap refs;
  for (const auto line : split_lines(listing))
    refs.emplace(split(line, ' ').front(), split(line, ' ').back());
  return refs;
}

Result<> Remotes::copy_snapshot(const store::Git& copy) {
  const auto original = TRY(snapshot_.repository());
  TRY(write_file(copy.directory + "/objects/info/alternates", original.directory + "/objects\n"));
  if (const auto shallow = read_file(original.directory + "/shallow"))
    TRY(write_file(copy.directory + "/shallow", *shallow));
  std::string packed;
  for (const auto& [name, object] : TRY(list_refs(original))) packed += fmt::format("{} {}\n", object, name);
  TRY(write_file(copy.directory + "/packed-refs", packed));
  return write_file(copy.directory + "/HEAD", fmt::format("ref: refs/heads/{}\n", source().default_branch));
}

Result<store::Git> Remotes::at(const std::string& address) {
  const std::lock_guard lock(mutex_);
  const auto name = to_lower(address);
  if (const auto found = made_.find(name); found != made_.end()) return found->second;
  const auto git = TRY(store::init_bare(fmt::format("{}/remote-{}", scratch_, random_name())));
  if (name == "github.com/" + to_lower(source().repository)) TRY(copy_snapshot(git));
  return made_[name] = git;
}

bool Remotes::has(const std::string& address) const {
  const std::lock_guard lock(mutex_);
  return made_.contains(to_lower(address)) ||
         equal_ignoring_case(address, "github.com/" + source().repository);
}

Result<> Remotes::add_tag(const std::string& tag, const std::string& target) {
  const auto ref = "refs/tags/" + tag;
  if (ref == source().ref && changes() == 0) return {};
  const auto git = TRY(own());
  const std::lock_guard lock(mutex_);
  if (!git.find_commit(ref).empty()) return {};
  const auto commit = git.find_commit(target);
  TRY(git({"update-ref", ref, commit.empty() ? source().commit : commit}));
  count_change();
  return {};
}

}  // namespace wheelmill::forge
