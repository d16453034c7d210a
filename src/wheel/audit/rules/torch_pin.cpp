// Checks that an installer will choose a torch version that the wheel can load with. torch's C++ ABI changes
// with each release series, such as 2.11. Installers ignore the local version label, so only the wheel's
// requirements can select the series.
//
// The finding is only a warning, because the wheel works where the right torch is already installed.
#include <algorithm>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/binary/symbols.hpp"
#include "wheel/packaging/requirement.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// The symbols of Windows and macOS binaries are not read, so their libraries are checked instead. These
// libraries contain no part of the stable ABI, and a Windows binary lists only the libraries that it uses.
bool is_unstable_torch_library(const std::string& library) {
  const auto stem = to_lower(library_stem(library));
  return stem == "c10" || stem == "torch_python" || stem == "libtorch_python";
}

bool uses_unstable_torch_abi(const Binary& binary, const Contents& contents) {
  if (binary.format != "elf") return std::ranges::any_of(binary.needed, is_unstable_torch_library);
  return std::ranges::any_of(binary.imports, [&](const Import& symbol) {
    if (!is_torch_symbol(symbol.name) || is_stable_torch_symbol(symbol.name)) return false;
    const size_t hash = symbol_hash(symbol.name);
    return std::ranges::none_of(contents.binaries, [&](const Binary& other) {
      return std::ranges::find(other.exports, hash) != other.exports.end();
    });
  });
}

bool bundles_torch(const Contents& contents) {
  return std::ranges::any_of(contents.binaries, [](const Binary& binary) {
    const auto stem = to_lower(library_stem(binary.path));
    return stem == "libc10" || stem == "c10";
  });
}

// A requirement with an environment marker also counts. A wheel is for one platform, and the marker is
// probably true there.
bool pins_torch(const std::vector<Requirement>& requirements, const std::optional<Series>& built_for) {
  const auto always = unconditional_specifiers(requirements);
  return std::ranges::any_of(requirements, [&](const Requirement& requirement) {
    const auto pinned = pinned_series(always + "," + requirement.specifiers);
    return requirement.is_url || (pinned && (!built_for || same_series(*pinned, *built_for)));
  });
}

std::string advice_on_pin(const Label& label) {
  const bool has_series = label.torch && label.torch->second && !label.later_torch_too;
  return fmt::format(
      "an installer may choose a torch that the wheel cannot load with; make the project require "
      "torch=={}.*, or "
      "run `wheelmill wheel retag {}`",
      has_series ? to_text(*label.torch) : "X.Y", has_series ? "--pin-torch" : "--pin-torch-to X.Y");
}

}  // namespace

void check_torch_pin(const AuditInput& input, RuleResults& results) {
  const auto& contents = input.contents;
  const auto requirements = torch_requirements(input.package.metadata);
  if (pins_torch(requirements, input.label.torch) || bundles_torch(contents)) return;
  const auto user = std::ranges::find_if(
      contents.binaries, [&](const Binary& binary) { return uses_unstable_torch_abi(binary, contents); });
  if (user == contents.binaries.end()) return;

  const auto specifiers = unconditional_specifiers(requirements);
  if (const auto& labelled = input.label.torch;
      labelled && pinned_series(specifiers) && !allows_series(specifiers, *labelled)) {
    return results.warning(fail("the local version label says torch {}, but the wheel requires torch{}",
                                to_text(*labelled), specifiers)
                               .help("both must name the torch version that the wheel was built with"));
  }
  const auto required = requirements.empty() ? "does not require torch"
                        : specifiers.empty() ? "accepts any torch"
                                             : "accepts torch" + specifiers;
  results.warning(fail("{} works with only one series of torch, but the wheel {}", user->path, required)
                      .help("{}", advice_on_pin(input.label)));
}

}  // namespace wheelmill::wheel
