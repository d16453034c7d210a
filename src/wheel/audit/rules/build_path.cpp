// Finds paths of the build machine in binaries. The dynamic loader would search these paths on every user's
// machine.
#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// True if the path is relative to the binary, or is a standard library directory of the system or of a GPU
// toolkit.
bool is_portable_path(std::string_view path) {
  static constexpr std::array places{"/lib",       "/lib64",         "/usr/lib",
                                     "/usr/lib64", "/usr/local/lib", "/usr/local/lib64"};
  if (path.starts_with("$ORIGIN") || path.starts_with("${ORIGIN}")) return true;
  if (!path.starts_with('/')) return false;
  const auto normal = normal_path(path);
  if (normal.starts_with("/usr/local/cuda") || normal.starts_with("/opt/rocm")) return true;
  return !normal.contains("-packages") &&
         std::ranges::any_of(places, [&](const auto* place) { return is_within(normal, place); });
}

}  // namespace

void check_build_paths(const AuditInput& input, RuleResults& results) {
  std::map<Strings, Strings> binaries_by_paths;  // Maps each list of paths to the binaries that have it.
  for (const auto& binary : input.contents.binaries) {
    if (binary.format != "elf") continue;
    for (const auto& library : binary.needed) {
      if (!library.contains('/') || is_portable_path(library)) continue;
      results.error(fail("{} needs {} by its path on the build machine", binary.path, library)
                        .help("link with -L and -l, or give that library a soname"));
    }
    Strings paths;
    for (const auto& path : binary.search_paths) {
      if (!is_portable_path(path)) paths.push_back(path.empty() ? "the current directory" : path);
    }
    if (!paths.empty()) binaries_by_paths[paths].push_back(binary.path);
  }
  // This is only a warning: Python's own link flags add such a path to most extensions, and they still load.
  for (const auto& [paths, binaries] : binaries_by_paths) {
    results.warning(
        fail("the RPATH of {} has paths of the build machine: {}", some_of(binaries), some_of(paths))
            .help("use a path relative to $ORIGIN, or remove the RPATH with `patchelf --remove-rpath`"));
  }
}

}  // namespace wheelmill::wheel
