#include "actions/checkout/action_archives.hpp"

#include "base/encoding.hpp"
#include "base/files.hpp"

namespace wheelmill::actions {

Result<std::string> ActionArchives::fetch(const Origin& origin, const std::string& ref,
                                          const std::stop_token& stop) {
  const auto fetched = TRY(repositories_.fetch(origin, {ref}, stop));
  auto file = fetched.git.directory + "/action.tar";
  TRY(fetched.git({"archive", "--format=tar", "--output", file, fetched.commit}));
  return file;
}

Result<ActionArchive> ActionArchives::fetch_or_use_cached(const std::string& repository,
                                                          const std::string& ref,
                                                          const std::stop_token& stop) {
  const auto origin = repositories_.origin_of(repository);
  if (origin && origin->location != origin->url) return ActionArchive{TRY(fetch(*origin, ref, stop))};

  const auto cached = fmt::format("{}/{}@{}.tar", directory_, to_percent_encoded(to_lower(repository)),
                                  to_percent_encoded(ref));
  if (is_commit_id(ref) && is_file(cached)) return ActionArchive{cached};
  const auto fresh = origin ? fetch(*origin, ref, stop) : std::unexpected(origin.error());
  if (!fresh && is_file(cached)) {
    return ActionArchive{
        cached,
        fmt::format("{}@{} could not be fetched, so the copy of an earlier run was used", repository, ref)};
  }
  const auto file = TRY(fresh);
  const auto temporary = fmt::format("{}.{}.tmp", cached, random_name());
  if (make_directories(directory_) &&
      !(copy_file_with_time(file, temporary) && rename_path(temporary, cached)))
    best_effort(remove_tree(temporary));
  return ActionArchive{file};
}

Result<ActionArchive> ActionArchives::find(const std::string& repository, const std::string& ref,
                                           const std::stop_token& stop) {
  const auto name = fmt::format("{}@{}", to_lower(repository), ref);
  const std::lock_guard lock(mutex_);
  if (!found_.contains(name)) found_[name] = TRY(fetch_or_use_cached(repository, ref, stop));
  return found_.at(name);
}

}  // namespace wheelmill::actions
