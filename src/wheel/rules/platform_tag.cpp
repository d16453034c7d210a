// The platform tag against the machine that the binaries are for.
#include <algorithm>

#include "wheel/platform.hpp"
#include "wheel/rules/rules.hpp"
#include "wheel/scanning.hpp"

namespace wheelmill::wheel {

void judge_platform_tag(const Subject& subject, Verdict& verdict) {
  // A wheel may carry programs for many machines, and choose among them. Python does not choose.
  auto binaries = loaded_binaries(subject.contents);
  const bool imported = !binaries.empty();
  if (!imported) {
    for (const auto& binary : subject.contents.binaries) binaries.push_back(&binary);
  }
  std::erase_if(binaries, [](const auto* binary) { return binary->machine.empty(); });
  if (binaries.empty()) return;
  const auto& first = *binaries.front();
  const bool several =
      std::ranges::any_of(binaries, [&](const auto* other) { return other->machine != first.machine; });

  for (const auto& platform : subject.name.platforms) {
    const auto tag = parse_linux_tag(platform);
    const auto machine = !tag ? "" : tag->machine.starts_with("armv") ? "armv7l" : tag->machine;
    const bool fits =
        platform == "any" ? several : std::ranges::count(binaries, machine, &Binary::machine) > 0;
    const bool other_unix =
        !tag && platform != "any" && !platform.starts_with("win") && !platform.starts_with("macosx");
    if (fits || other_unix || first.machine.starts_with("machine")) continue;
    verdict.add(imported || tag ? Severity::error : Severity::warning,
                fail("the platform tag is {}, but {} is for Linux on {}", platform, first.path, first.machine)
                    .help("set it with `wheelmill wheel retag --platform-tag linux_{}`", first.machine));
    return;
  }
}

}  // namespace wheelmill::wheel
