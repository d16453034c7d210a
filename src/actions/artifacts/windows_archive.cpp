#include "actions/artifacts/windows_archive.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::actions {
namespace {

// Pairs of a name in the archive and a directory of the job. A file goes under the first that contains it.
std::vector<std::pair<std::string, std::string>> archive_roots(const Step& step) {
  return {{"work", step.place().workspace}, {"home", step.home()}, {"root", ""}};
}

Result<> run_tar(const Step& step, Strings arguments) {
  arguments.insert(arguments.begin(), {"tar", "--gzip"});
  const auto ran = TRY(capture({std::move(arguments)}, {}, step.stop()));
  if (ran.status != 0) return fail("tar ended with status {}: {}", ran.status, trim(ran.error));
  return {};
}

// Links are left out, because a job can upload any archive, and a link could name one of the user's files.
void list_plain_files(const std::string& local, const std::string& path, Strings& locals, Strings& paths) {
  const auto kind = link_info(local).value_or(FileInfo{}).kind;
  if (kind == FileKind::file) {
    locals.push_back(local);
    paths.push_back(path);
  }
  if (kind != FileKind::directory) return;
  for (const auto& name : list_directory(local).value_or(Strings{}))
    list_plain_files(join_path(local, name), fmt::format("{}/{}", path, name), locals, paths);
}

}  // namespace

Result<> pack_windows_files(Step& step, const Strings& patterns, const std::string& archive) {
  const auto here = TRY(TemporaryDirectory::create(step.services().scratch));
  const auto roots = archive_roots(step);
  const auto paths = TRY(step.find_files(join(patterns, "\n")));
  Strings locals;
  for (const auto& path : paths) {
    const auto whole = normal_path("/" + path);
    const auto& [name, directory] = *std::ranges::find_if(
        roots, [&](const auto& root) { return is_within(to_lower(whole), to_lower(root.second)); });
    TRY(make_directories(
        parent_path(locals.emplace_back(join_path(here.path(), name) + whole.substr(directory.size())))));
  }
  TRY(step.job().fetch_files(paths, locals, step.stop(), {.keeps_times = true}));
  return run_tar(step, {"--create", "--posix", "--file", archive, "--directory", here.path(), "."});
}

Result<> unpack_windows_files(Step& step, const std::string& archive) {
  const auto here = TRY(TemporaryDirectory::create(step.services().scratch));
  TRY(run_tar(step, {"--extract", "--no-same-owner", "--no-same-permissions", "--file", archive,
                     "--directory", here.path()}));
  Strings locals;
  Strings paths;
  for (const auto& [name, directory] : archive_roots(step))
    list_plain_files(join_path(here.path(), name), directory, locals, paths);
  return step.job().send_files(locals, {.paths = paths, .keeps_times = true}, step.stop());
}

}  // namespace wheelmill::actions
