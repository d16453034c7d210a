#include "index/static_index.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "http/http.hpp"
#include "index/manifest.hpp"
#include "wheel/packaging/package.hpp"

namespace wheelmill::index {
namespace {

// Writes one file of the index at the given path.
using FileMaker = std::function<Result<>(const std::string&)>;

bool holds_entry(const std::string& path, const Entry& entry) {
  const auto info = file_info(path);
  return info && info->size == entry.file.size && hash::hash_file(path).value_or("") == entry.sha256;
}

Result<> copy_entry(const Entry& entry, const std::string& path) {
  if (holds_entry(path, entry)) return {};
  const auto scratch = TRY(TemporaryDirectory::create(parent_path(path)));
  const auto copy = join_path(scratch.path(), "copy");
  const auto from = TRY(open_file(entry.file.path, O_RDONLY));
  const auto to = TRY(open_file(copy, O_WRONLY | O_CREAT | O_EXCL));
  const auto copied =
      http::stream_file(from.get(), [&](std::string_view piece) { return write_all(to.get(), piece); });
  if (!copied) return fail("cannot copy {}: {}", entry.file.path, copied.error().message);
  return rename_path(copy, path);
}

// Returns the files to write, in order. Packages come before the pages that link to them.
std::vector<std::pair<std::string, FileMaker>> plan_files(const Catalog& catalog, const Hosting& hosting,
                                                          const std::string& directory, const Paths& ours) {
  std::vector<std::pair<std::string, FileMaker>> files;
  const auto add_page = [&](const std::string& path, std::string text) {
    files.emplace_back(
        path, [text = std::move(text)](const std::string& to) { return write_file_atomically(to, text); });
  };
  for (const auto& [name, entry] : catalog.files) {
    if (!external_url(entry->file, hosting).empty()) continue;
    const auto path = "files/" + name;
    // If the user already put this wheel here, leave it out of the manifest, so that it is never deleted.
    if (ours.contains(path) || !holds_entry(join_path(directory, path), *entry)) {
      files.emplace_back(path, [entry](const std::string& to) { return copy_entry(*entry, to); });
    }
    if (!entry->wheel) continue;
    files.emplace_back(path + ".metadata", [entry](const std::string& to) -> Result<> {
      return write_file_atomically(to, TRY(wheel::open_package(entry->file.path)).metadata);
    });
  }
  for (const auto& [index, projects] : catalog.indexes) {
    for (const auto& [page, format] :
         {std::pair("index.html", PageFormat::html), {"index.json", PageFormat::json}}) {
      for (const auto& [project, entries] : projects) {
        add_page(fmt::format("{}/{}/{}", index, project, page),
                 project_page(project, entries, format, hosting));
      }
      add_page(fmt::format("{}/{}", index, page), root_page(projects, format));
    }
  }
  add_page("index.html", picker_page(catalog, hosting));
  return files;
}

// Also removes the parent directories that become empty.
void remove_written_file(const std::string& directory, std::string path) {
  unlink(join_path(directory, path).c_str());
  while (path.contains('/')) {
    path = parent_path(path);
    rmdir(join_path(directory, path).c_str());
  }
}

}  // namespace

Result<> write_index(const Catalog& catalog, const Hosting& hosting, const std::string& directory) {
  auto earlier = TRY(read_manifest(directory));
  const auto files = plan_files(catalog, hosting, directory, earlier);
  Paths written;
  for (const auto& [path, make] : files) {
    if (!earlier.contains(path) && link_info(join_path(directory, path))) {
      return fail("{} is in the way", join_path(directory, path))
          .help(
              "wheelmill does not overwrite a file that it did not write; move the file, or choose another "
              "directory");
    }
    written.insert(path);
  }
  // Write the manifest first, so that the next call recognizes the files of an interrupted call.
  earlier.insert(written.begin(), written.end());
  TRY(make_directories(directory));
  TRY(write_manifest(directory, earlier));
  for (const auto& [path, make] : files) {
    TRY(make_directories(parent_path(join_path(directory, path))));
    TRY(make(join_path(directory, path)));
  }
  for (const auto& path : earlier) {
    if (!written.contains(path)) remove_written_file(directory, path);
  }
  return write_manifest(directory, written);
}

}  // namespace wheelmill::index
