// Checks that the platform tag matches the operating system and CPU architecture of the binaries.
#include <algorithm>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Returns nullopt if the tag is for an unknown operating system.
std::optional<bool> runs_on(const Binary& binary, const std::string& platform) {
  if (const auto tag = parse_linux_tag(platform))
    return binary.format == "elf" && binary.machine == tag->elf_machine();
  if (const auto tag = parse_mac_tag(platform))
    return std::ranges::all_of(tag->machines,
                               [&](const auto& machine) { return binary.macos.contains(machine); });
  if (!platform.starts_with("win")) return std::nullopt;
  return binary.format == "pe" && platform == (binary.machine == "x86" ? "win32" : "win_" + binary.machine);
}

// Returns the name of the binary's operating system, and a platform tag that would match the binary.
std::pair<std::string_view, std::string> native_platform(const Binary& binary) {
  if (binary.format == "pe") return {"Windows", binary.machine == "x86" ? "win32" : "win_" + binary.machine};
  if (binary.macos.empty()) return {"Linux", "linux_" + binary.machine};
  const auto& [major, minor] = binary.macos.rbegin()->second;
  return {"macOS", fmt::format("macosx_{}_{}_{}", major, major > 10 ? 0 : minor.value_or(0), binary.machine)};
}

}  // namespace

void check_platform_tag(const AuditInput& input, RuleResults& results) {
  // A wheel may contain programs for several architectures and choose one at run time. Python cannot do that
  // for extension modules, so only those are checked if there are any.
  auto binaries = loaded_binaries(input.contents);
  const bool imported = !binaries.empty();
  if (!imported) {
    for (const auto& binary : input.contents.binaries) binaries.push_back(&binary);
  }
  std::erase_if(binaries, [](const auto* binary) { return binary->machine.empty(); });
  if (binaries.empty()) return;
  const auto& first = *binaries.front();
  const bool several =
      std::ranges::any_of(binaries, [&](const auto* other) { return other->machine != first.machine; });

  for (const auto& platform : input.name.platforms) {
    const auto may_fit = [&](const auto* binary) { return runs_on(*binary, platform).value_or(true); };
    const bool fits = platform == "any" ? several : std::ranges::any_of(binaries, may_fit);
    if (fits || first.machine.starts_with("machine")) continue;
    const auto [system, tag] = native_platform(first);
    results.add(
        imported || (parse_linux_tag(platform) && first.format == "elf") ? Severity::error
                                                                         : Severity::warning,
        fail("the platform tag is {}, but {} is for {} on {}", platform, first.path, system, first.machine)
            .help("set it with `wheelmill wheel retag --platform-tag {}`", tag));
    return;
  }
}

}  // namespace wheelmill::wheel
