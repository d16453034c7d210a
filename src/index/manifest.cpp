#include "index/manifest.hpp"

#include "base/files.hpp"

namespace wheelmill::index {
namespace {

constexpr std::string_view manifest_name = ".wheelmill-index";
constexpr std::string_view manifest_heading = "wheelmill index 1";

}  // namespace

Result<Paths> read_manifest(const std::string& directory) {
  const auto path = join_path(directory, manifest_name);
  if (!link_info(path)) return Paths();
  const auto text = TRY(read_file(path));
  const auto lines = split_lines(without_bom(text));
  if (lines.empty() || lines.front() != manifest_heading) {
    return fail("{} is damaged, or was written by a newer version of wheelmill", path)
        .help("write the index into an empty directory");
  }
  Paths paths;
  for (size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].empty() || lines[i].starts_with('/') || fmt::format("/{}/", lines[i]).contains("/../"))
      continue;
    paths.emplace(lines[i]);
  }
  return paths;
}

Result<> write_manifest(const std::string& directory, const Paths& paths) {
  return write_file_atomically(
      join_path(directory, manifest_name),
      fmt::format("{}\n{}\n", manifest_heading, join({paths.begin(), paths.end()}, "\n")));
}

}  // namespace wheelmill::index
