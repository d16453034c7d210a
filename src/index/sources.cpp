#include "index/sources.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "index/manifest.hpp"
#include "store/releases/rehearsals.hpp"

namespace wheelmill::index {
namespace {

bool is_distribution(std::string_view name) { return name.ends_with(".whl") || name.ends_with(".tar.gz"); }

// Skips hidden names, and does not follow symbolic links to directories.
Result<> collect_paths(const std::string& directory, Strings& paths, Paths& copies) {
  for (const auto& path : TRY(read_manifest(directory))) copies.insert(join_path(directory, path));
  for (const auto& name : TRY(list_directory(directory))) {
    const auto path = join_path(directory, name);
    const auto info = link_info(path);
    if (name.starts_with('.') || !info) continue;
    if (info->kind == FileKind::directory) {
      TRY(collect_paths(path, paths, copies));
    } else if (is_distribution(name)) {
      paths.push_back(path);
    }
  }
  return {};
}

Result<std::vector<File>> files_of_paths(const Sources& sources) {
  Strings paths;
  Paths copies;
  for (const auto& path : sources.paths) {
    if (is_directory(path)) {
      TRY(collect_paths(path, paths, copies));
    } else if (!is_file(path)) {
      return fail("there is no file or directory {}", path);
    } else if (!is_distribution(path)) {
      return fail("{} is neither a wheel nor an sdist", path);
    } else {
      paths.push_back(path);
    }
  }
  // Ignore the copies in a static index that is among the sources, or a deleted wheel would stay listed
  // forever. If there are only such copies, use them, so that a static index can be served.
  const auto is_copy = [&](const std::string& path) { return copies.contains(path); };
  if (!std::ranges::all_of(paths, is_copy)) std::erase_if(paths, is_copy);
  std::vector<File> files;
  for (const auto& path : paths) {
    const auto info = file_info(path);
    if (!info || info->kind != FileKind::file) continue;
    files.push_back({.name = file_name(path),
                     .path = path,
                     .size = info->size,
                     .modified_ns = info->modified_ns,
                     .repository = sources.repository,
                     .tag = sources.tags.size() == 1 ? sources.tags.front() : "",
                     .has_metadata = is_file(path + ".metadata")});
  }
  return files;
}

File file_of_asset(const store::Asset& asset, const std::string& repository) {
  return {.name = asset.name,
          .path = asset.file,
          .size = asset.size,
          .sha256 = asset.sha256,
          .repository = repository};
}

Result<std::vector<File>> published_files(const Sources& sources) {
  const auto is_chosen = [&](const std::string& repository, const store::Provenance& run) {
    return sources.repository.empty() ||
           (equal_ignoring_case(repository, sources.repository) &&
            store::is_same_project(repository, run.directory, sources.project_directory));
  };
  std::vector<File> files;
  const auto releases = store::fill_releases(TRY(store::read_releases(sources.releases_directory)));
  for (const auto& release : releases) {
    if (!is_chosen(release.repository, release.provenance) || !store::is_current(release, releases)) continue;
    if (!sources.tags.empty() && std::ranges::count(sources.tags, release.tag) == 0) continue;
    for (const auto& asset : release.assets) {
      if (!is_distribution(asset.name)) continue;
      auto& file = files.emplace_back(file_of_asset(asset, release.repository));
      file.tag = release.tag;
      file.has_metadata =
          std::ranges::count(release.assets, asset.name + ".metadata", &store::Asset::name) > 0;
    }
  }
  if (!sources.tags.empty()) return files;
  const auto packages = TRY(store::read_packages(sources.releases_directory));
  for (const auto& package : packages) {
    if (is_chosen(package.repository, package.asset.provenance) && store::is_current(package, packages) &&
        is_distribution(package.asset.name)) {
      files.push_back(file_of_asset(package.asset, package.repository));
    }
  }
  return files;
}

}  // namespace

Result<std::vector<File>> list_files(const Sources& sources) {
  return sources.paths.empty() ? published_files(sources) : files_of_paths(sources);
}

}  // namespace wheelmill::index
