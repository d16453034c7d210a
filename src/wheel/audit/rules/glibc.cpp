// Checks the symbol versions that the wheel needs against its manylinux or musllinux tag, and against the
// glibc version that the user asked for.
#include <algorithm>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// No supported Python release runs on an older glibc.
constexpr Series oldest_glibc_in_use{2, 17};

// Returns true if no binary needs a glibc newer than `limit`.
bool check_glibc_limit(const AuditInput& input, Series limit, const std::string& claim,
                       RuleResults& results) {
  const auto loaded = loaded_binaries(input.contents);
  const std::set<const Binary*> always_loaded(loaded.begin(), loaded.end());
  Strings paths;
  Series newest;
  bool always_needed = false;
  bool some_fit = false;
  for (const auto& binary : input.contents.binaries) {
    const auto glibc = glibc_of(system_needs(binary));
    if (!glibc) continue;
    if (*glibc <= limit) {
      some_fit = true;
      continue;
    }
    paths.push_back(binary.path);
    newest = std::max(newest, *glibc);
    always_needed = always_needed || always_loaded.contains(&binary);
  }
  if (paths.empty()) return true;
  // A library that no module needs gives only a warning. It may be one of several optional back ends, meant
  // for newer systems.
  const bool fails = (always_needed || !some_fit) && newest > oldest_glibc_in_use;
  results.add(
      fails ? Severity::error : Severity::warning,
      fail("{} glibc {}, but {} is needed by {}", claim, to_text(limit), to_text(newest), some_of(paths))
          .help("build on a system with glibc {} or older, such as a manylinux container", to_text(limit)));
  return false;
}

void check_other_libraries(const AuditInput& input, Series promised, const std::string& platform,
                           RuleResults& results) {
  const auto needs = system_needs(input.contents.binaries);
  const auto oldest = oldest_manylinux(needs);
  if (!oldest || *oldest <= promised) return;
  auto without_glibc = needs;
  without_glibc.erase("GLIBC");
  if (oldest_manylinux(without_glibc) <= promised) return;
  Strings versions;
  for (const auto& [family, version] : without_glibc) {
    if (oldest_manylinux({{family, version}}) > promised) versions.push_back(family + "_" + to_text(version));
  }
  results.warning(fail("not every system of {} has {}, which the wheel needs", platform, some_of(versions))
                      .help("use manylinux_2_{} or later as the tag, or build in a manylinux container",
                            oldest->second.value_or(0)));
}

}  // namespace

void check_glibc(const AuditInput& input, RuleResults& results) {
  std::map<Series, std::string> promises;
  std::string musl_tag;
  for (const auto& platform : input.name.platforms) {
    const auto tag = parse_linux_tag(platform);
    if (tag && tag->glibc) promises.emplace(*tag->glibc, platform);
    if (tag && tag->musl) musl_tag = platform;
  }
  if (!promises.empty()) {
    const auto& [glibc, platform] = *promises.begin();
    if (check_glibc_limit(input, glibc, fmt::format("the tag {} promises", platform), results)) {
      check_other_libraries(input, glibc, platform, results);
    }
  }
  if (input.glibc) check_glibc_limit(input, *input.glibc, "the wheel must run on", results);

  for (const auto* binary : loaded_binaries(input.contents)) {
    if (!promises.empty() && musl_tag.empty() && links_musl(*binary)) {
      return results.error(fail("the tag is {}, but {} links musl", promises.begin()->second, binary->path));
    }
    // Look for libc.so.6 itself: on some architectures, musl's libgcc also has a symbol version named GLIBC.
    if (promises.empty() && !musl_tag.empty() && std::ranges::count(binary->needed, "libc.so.6") > 0) {
      return results.error(fail("the tag is {}, but {} links glibc", musl_tag, binary->path));
    }
  }
}

}  // namespace wheelmill::wheel
