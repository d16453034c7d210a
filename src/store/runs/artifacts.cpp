#include "store/runs/artifacts.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "base/files.hpp"

namespace wheelmill::store {
namespace {

using namespace std::string_view_literals;
constexpr auto forbidden = "\":<>|*?\r\n\0"sv;

// Moves the whole directory if the target is new, because a rename for each of many files takes seconds.
Result<> move_files(const std::string& staged, const Strings& files, const std::string& directory) {
  if (files.empty()) return {};
  TRY(make_directories(directory));
  if (const auto made = file_info(directory); made && rename_path(staged, directory)) {
    if (chmod(directory.c_str(), made->mode) != 0) return fail_errno("set the permissions of", directory);
    return {};
  }
  for (const auto& file : files) {
    const auto target = join_path(directory, file);
    TRY(make_directories(parent_path(target)));
    TRY(rename_path(join_path(staged, file), target));
  }
  return {};
}

}  // namespace

Result<> check_artifact_name(std::string_view name) {
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of(forbidden) != std::string_view::npos ||
      name.find_first_of("/\\") != std::string_view::npos) {
    return fail("\"{}\" cannot be an artifact's name", name)
        .help(R"(a name must not contain any of " : < > | * ? \ /)");
  }
  return {};
}

Result<> check_artifact_path(std::string_view path) {
  const auto parts = split(path, '/');
  if (std::ranges::any_of(parts, [](auto part) { return part.empty() || part == "." || part == ".."; })) {
    return fail("the path \"{}\" is not inside the artifact", path);
  }
  if (path.find_first_of(forbidden) != std::string_view::npos) {
    return fail("an artifact cannot contain \"{}\"", path)
        .help("a file name must not contain any of \" : < > | * ?");
  }
  return {};
}

Result<Artifact> Artifacts::add(const std::string& name, const std::string& staged, const Strings& files,
                                IfPresent if_present, ArtifactForm form) {
  TRY(check_artifact_name(name));
  for (const auto& file : files) TRY(check_artifact_path(file));

  const std::lock_guard lock(mutex_);
  Artifact artifact{.id = ++last_id_,
                    .name = name,
                    .directory = join_path(directory_, name),
                    .legacy = if_present == IfPresent::merge,
                    .form = form,
                    .created = std::chrono::system_clock::now()};
  std::map<std::string, uint64_t> sizes;
  const auto present = std::ranges::find(artifacts_, name, &Artifact::name);
  if (present != artifacts_.end()) {
    if (if_present == IfPresent::fail || present->legacy != artifact.legacy) {
      return fail("this run already has an artifact called \"{}\"", name)
          .help("give each cell a different artifact name, or set `overwrite: true`");
    }
    if (if_present == IfPresent::replace) TRY(remove_tree(artifact.directory));
    if (if_present == IfPresent::merge) {
      for (const auto& file : present->files) sizes[file.path] = file.size;
    }
    artifacts_.erase(present);
  }

  TRY(move_files(staged, files, artifact.directory));
  for (const auto& file : files)
    sizes[file] = file_info(join_path(artifact.directory, file)).value_or(FileInfo{}).size;
  for (const auto& [path, size] : sizes) artifact.files.push_back({path, size});
  return artifacts_.emplace_back(std::move(artifact));
}

Result<Artifact> Artifacts::remove(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto present = std::ranges::find(artifacts_, name, &Artifact::name);
  if (present == artifacts_.end()) return fail("this run has no artifact \"{}\"", name);
  auto artifact = std::move(*present);
  artifacts_.erase(present);
  TRY(remove_tree(artifact.directory));
  return artifact;
}

std::optional<Artifact> Artifacts::find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto present = std::ranges::find(artifacts_, name, &Artifact::name);
  return present == artifacts_.end() ? std::nullopt : std::optional(*present);
}

std::vector<Artifact> Artifacts::list() const {
  const std::lock_guard lock(mutex_);
  return artifacts_;
}

}  // namespace wheelmill::store
