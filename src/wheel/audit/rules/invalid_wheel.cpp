// Finds wheels that can be read, but that pip or uv refuses to install.
#include <algorithm>
#include <array>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

void check_spelling(const Name& name, RuleResults& results) {
  const char last = name.project.back();
  if (name.project.contains("__") || !(is_letter(last) || is_digit(last))) {
    results.error(fail("\"{}\" is not a valid project name for a wheel", name.project)
                      .help("the name must end with a letter or a digit, and must not contain \"__\""));
  }
  const auto tags = fmt::format("{}-{}", join(name.pythons, "."), join(name.abis, "."));
  if (tags != to_lower(tags))
    results.error(fail("uv does not accept the tag {}", tags).help("write the tags in lower case"));
}

void check_data_directory(const Package& package, RuleResults& results) {
  static constexpr std::array schemes{"purelib", "platlib", "scripts", "headers", "data"};
  Strings misplaced;
  for (const auto& member : package.zip.members) {
    if (member.is_directory() || !member.name.contains(".data/")) continue;
    const auto parts = split(member.name, '/');
    if (parts[0].ends_with(".data") && (parts.size() < 3 || std::ranges::count(schemes, parts[1]) == 0))
      misplaced.push_back(member.name);
  }
  if (misplaced.empty()) return;
  results.error(fail("installers have no place for {}", some_of(misplaced))
                    .help("a .data directory may contain only purelib, platlib, scripts, headers and data"));
}

}  // namespace

void check_installable(const AuditInput& input, RuleResults& results) {
  check_spelling(input.name, results);
  if (const auto format = header_value(input.package.wheel, "Wheel-Version"); !format.starts_with("1.")) {
    results.error(fail("WHEEL has {}", format.empty() ? "no Wheel-Version" : "the Wheel-Version " + format)
                      .help("pip and uv install only wheels of version 1, such as `Wheel-Version: 1.0`"));
  }
  check_data_directory(input.package, results);
}

}  // namespace wheelmill::wheel
