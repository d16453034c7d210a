#include "run/job/saved_wheels.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "store/releases/publisher.hpp"

namespace wheelmill::run {
namespace {

// Virtual environments and package caches contain wheels that the job did not build.
bool is_in_tool_directory(std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [](std::string_view name) {
    return name.starts_with('.') || name == "site-packages" || name == "node_modules";
  });
}

// `path` is relative to the workspace, and `copy` is the fetched file.
bool is_stored_elsewhere(const Shared& shared, const std::string& path, const std::string& copy,
                         const std::string& sha256) {
  const auto size = file_info(copy).value_or(FileInfo{}).size;
  const auto is_same_file = [&](const std::string& other) {
    const auto info = file_info(other);
    return info && info->size == size && hash::hash_file(other).value_or("") == sha256;
  };
  for (const auto& artifact : shared.services.artifacts.list()) {
    for (const auto& file : artifact.files) {
      if (is_same_file(join_path(artifact.directory, file.path))) return true;
    }
  }
  return is_same_file(join_path(shared.options.source_directory, path)) ||
         shared.services.publisher.has_published(sha256).value_or(false);
}

Result<> save_wheel(const Shared& shared, JobSession& session, JobLog& log, const std::string& path) {
  const auto staged = TRY(TemporaryDirectory::create(shared.services.scratch));
  const auto copy = staged.path() + "/wheel";
  hash::Sha256 digest;
  TRY(session.client().fetch_file(join_path(session.place().workspace, path), copy, shared.abort,
                                  [&](std::string_view piece) { digest.add(piece); }));
  if (is_stored_elsewhere(shared, path, copy, digest.hex())) return {};
  const auto target = fmt::format("{}/{}/{}", shared.options.wheels_directory, log.job() + 1, path);
  TRY(make_directories(parent_path(target)));
  TRY(rename_path(copy, target));
  log.note("a job that did not succeed left a wheel, which is saved as " + target);
  return {};
}

}  // namespace

void save_wheels(const Shared& shared, JobSession& session, JobLog& log) {
  if (shared.options.wheels_directory.empty()) return;
  const auto wait = log.waiting_for("its wheels to be saved");
  const auto& place = session.place();
  // The search fails if the connection to the job is lost. The job has then already reported that.
  const auto found = session.client().find_paths({"**/*.whl", place.workspace, place.home()});
  for (const auto& file : found.value_or(Strings{})) {
    if (!file.starts_with(place.workspace + "/")) continue;
    const auto path = file.substr(place.workspace.size() + 1);
    // This also rejects "..", so the copy cannot leave the run's directory.
    if (is_in_tool_directory(path)) continue;
    if (const auto saved = save_wheel(shared, session, log, path); !saved)
      log.warn(fmt::format("cannot save the wheel {}: {}", path, saved.error().message));
  }
}

}  // namespace wheelmill::run
