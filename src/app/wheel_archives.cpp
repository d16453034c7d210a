#include "app/wheel_archives.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/process.hpp"
#include "zip/zip.hpp"

namespace wheelmill::app {
namespace {

bool is_wheel_or_archive(std::string_view path) {
  const auto name = to_lower(file_name(path));
  const auto is_suffix = [&](std::string_view suffix) { return name.ends_with(suffix); };
  return name.contains(".tar.") ||
         std::ranges::any_of(
             split_words(".whl .whl.gz .whl.xz .whl.zst .zip .tar .tgz .tbz2 .txz .tzst .7z .rar"),
             is_suffix);
}

Result<Strings> list_archive(const std::string& path) {
  Strings names;
  if (to_lower(path).ends_with(".zip")) {
    const auto archive = TRY(zip::read_zip(TRY(open_file(path, O_RDONLY)), "zip"));
    for (const auto& member : archive.members) names.push_back(member.name);
    return names;
  }
  const auto listed = TRY(capture({{"tar", "-tf", path}}));
  if (listed.status != 0) return fail("tar cannot list {}", path);
  for (const auto line : split_lines(listed.output)) names.emplace_back(line);
  return names;
}

}  // namespace

bool may_hold_wheel(const std::string& path) {
  if (!is_wheel_or_archive(path)) return false;
  if (to_lower(file_name(path)).ends_with(".whl")) return true;
  const auto names = list_archive(path);
  // tar lists nothing for a short file that is not a tar archive, and reports no error.
  return !names || names->empty() || std::ranges::any_of(*names, is_wheel_or_archive);
}

}  // namespace wheelmill::app
