// Checks that each binary loads on the oldest macOS that the platform tag promises.
#include <algorithm>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/platform.hpp"

namespace wheelmill::wheel {
namespace {

// From macOS 11 on, platform tags ignore the minor version.
std::pair<int, int> macos_release(const Series& version) {
  return {version.first, version.first > 10 ? 0 : version.second.value_or(0)};
}

}  // namespace

void check_macos_version(const AuditInput& input, RuleResults& results) {
  // Check the modules and their libraries first. A mismatch there is an error, unless it excludes only macOS
  // 10, which is long out of support.
  auto binaries = loaded_binaries(input.contents);
  const size_t loaded = binaries.size();
  for (const auto& binary : input.contents.binaries) binaries.push_back(&binary);

  for (size_t i = 0; i < binaries.size(); ++i) {
    for (const auto& platform : input.name.platforms) {
      const auto tag = parse_mac_tag(platform).value_or(MacTag{});
      for (const auto& [machine, needed] : binaries[i]->macos) {
        // Macs with Arm CPUs start at macOS 11.
        const auto promised = std::max(macos_release(tag.macos), std::pair(machine == "arm64" ? 11 : 0, 0));
        if (std::ranges::count(tag.machines, machine) == 0 || macos_release(needed) <= promised) continue;
        return results.add(i < loaded && needed.first > 10 ? Severity::error : Severity::warning,
                           fail("the tag is {}, but {} was built for macOS {} and later", platform,
                                binaries[i]->path, to_text(needed))
                               .help("build with MACOSX_DEPLOYMENT_TARGET={}, or use a tag for a newer macOS",
                                     to_text(tag.macos)));
      }
    }
  }
}

}  // namespace wheelmill::wheel
