#include "agent/isolation/local_index.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// An archive must have a version in its name, so that a file such as backup.zip is not taken for a package.
constexpr auto package_names = std::to_array<const char*>(
    {"*.whl", "*.whl.metadata", "*.egg", "*.conda", "*-[0-9]*.tar.gz", "*-[0-9]*.tar.gz.metadata",
     "*-[0-9]*.tar.bz2", "*-[0-9]*.tar.xz", "*-[0-9]*.tar.zst", "*-[0-9]*.tgz", "*-[0-9]*.zip"});
constexpr auto index_page_names = std::to_array<const char*>(
    {"index.html", "index.json", "index.v1_html", "index.v1_json", "*repodata*.json*", "channeldata.json"});

bool is_html_name(const std::string& name) { return name.ends_with(".html") || name.ends_with(".htm"); }

bool is_index_file(const std::string& directory, const std::string& name) {
  const auto fits = [&](const char* pattern) { return matches_name(pattern, name); };
  // A Go module proxy keeps all files of a module in the directory "@v".
  return std::ranges::any_of(package_names, fits) || std::ranges::any_of(index_page_names, fits) ||
         directory.ends_with("/@v");
}

// Adds the visible parts of `directory` to `parts`. Returns true if the directory holds nothing else.
bool add_index_parts(const std::string& directory, PathUse use, Strings& parts) {
  const auto names = list_directory(directory);
  if (!names) return false;
  // pip reads every HTML file in a find-links directory, and reaches subdirectories only through their links.
  const bool is_find_links = use == PathUse::find_links;
  const bool descends = !is_find_links || std::ranges::any_of(*names, is_html_name);
  const size_t first = parts.size();
  bool is_whole = true;
  for (const auto& name : *names) {
    const auto path = join_path(directory, name);
    const auto kind = link_info(path).value_or(FileInfo{}).kind;
    const bool is_hidden = name.starts_with('.');
    if (!is_hidden && descends && kind == FileKind::directory) {
      is_whole = add_index_parts(path, PathUse::index, parts) && is_whole;
    } else if (!is_hidden && (is_index_file(directory, name) || (is_find_links && is_html_name(name))) &&
               is_file(path)) {
      parts.push_back(path);
    } else if (kind != FileKind::link) {
      // A symbolic link is harmless, because in the job it leads only to what the job can see anyway.
      is_whole = false;
    }
  }
  if (!is_whole) return false;
  parts.resize(first);
  parts.push_back(directory);
  return true;
}

}  // namespace

Strings visible_parts(const std::string& path, PathUse use) {
  if (use == PathUse::certificates || !is_directory(path)) return {path};
  Strings parts;
  add_index_parts(path, use, parts);
  return parts;
}

}  // namespace wheelmill::agent
