#include "wheel/binary/gpu.hpp"

#include <algorithm>
#include <array>

#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

using GpuKind = GpuTarget::Kind;

bool add_gpu_target(std::string_view text, GpuTargets& targets) {
  if (text.starts_with("gfx")) {
    targets.insert({GpuKind::amd, 0, amd_processor(text)});
    return text.size() > 4 && is_digit(text[3]);
  }
  const bool ptx_only = take_prefix(text, "compute_");
  if (!take_prefix(text, "sm_")) take_prefix(text, "sm");
  std::string digits(take_digits(text));
  if (take_prefix(text, ".")) {
    const auto minor = take_digits(text);
    if (digits.empty() || minor.size() != 1) return false;
    digits += minor;
  }
  const int number = small_number(digits);
  const std::string suffix = take_prefix(text, "a") ? "a" : take_prefix(text, "f") ? "f" : "";
  if (number < 20 || number > 999) return false;
  if (!ptx_only && text != "-virtual") targets.insert({GpuKind::sass, number, suffix});
  if (ptx_only || text == "-virtual" || text == "+ptx") targets.insert({GpuKind::ptx, number, suffix});
  return text.empty() || text == "+ptx" || text == "-real" || text == "-virtual";
}

// The data comes from the table of generic processors in LLVM's AMDGPU user guide.
bool generic_covers(std::string_view generic, std::string_view processor) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> families{{
      {"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
      {"gfx9-4-generic", "gfx942 gfx950"},
      {"gfx10-1-generic", "gfx101"},
      {"gfx10-3-generic", "gfx103"},
      {"gfx11-generic", "gfx110 gfx115"},
      {"gfx12-generic", "gfx120"},
  }};
  return std::ranges::any_of(families, [&](const auto& family) {
    return family.first == generic && std::ranges::any_of(split_words(family.second), [&](auto prefix) {
             return processor.starts_with(prefix);
           });
  });
}

Coverage coverage_by(const GpuTarget& code, const GpuTarget& wanted) {
  if (code.kind == GpuKind::amd || wanted.kind == GpuKind::amd) {
    if (code.kind != wanted.kind) return Coverage::none;
    if (code.name == wanted.name || generic_covers(code.name, wanted.name)) return Coverage::native;
    return code.name == "amdgcnspirv" ? Coverage::compiled_on_load : Coverage::none;
  }
  if (code.kind == GpuKind::lto || code.number > wanted.number) return Coverage::none;
  // A suffix in the request asks for features that plain code lacks. "a" includes the features of "f".
  if (!wanted.name.empty() && code.name != wanted.name && code.name != "a") return Coverage::none;
  if (code.name == "a" && code.number != wanted.number) return Coverage::none;
  const bool same_family = code.number / 10 == wanted.number / 10;
  if (code.kind == GpuKind::sass) {
    return same_family && wanted.kind == GpuKind::sass ? Coverage::native : Coverage::none;
  }
  if (wanted.kind == GpuKind::ptx) {
    // Users ask for PTX in order to support later GPUs, and PTX with a suffix does not support them.
    return code.name == wanted.name && (same_family || code.name.empty()) ? Coverage::native : Coverage::none;
  }
  return same_family || code.name.empty() ? Coverage::compiled_on_load : Coverage::none;
}

}  // namespace

std::string to_text(const GpuTarget& target) {
  static constexpr std::array prefixes{"sm_", "compute_", "lto_"};
  if (target.kind == GpuKind::amd) return target.name;
  return fmt::format("{}{}{}", prefixes.at(static_cast<size_t>(target.kind)), target.number, target.name);
}

Strings names_of(const GpuTargets& targets) {
  Strings names;
  for (const auto& target : targets) names.push_back(to_text(target));
  return names;
}

Result<GpuTargets> parse_gpu_targets(const Strings& lists) {
  GpuTargets targets;
  const auto words = replace_all(replace_all(join(lists, " "), ";", " "), ",", " ");
  for (const auto word : split_words(words)) {
    if (!add_gpu_target(to_lower(word), targets)) {
      return fail("\"{}\" is not a GPU architecture", word)
          .help("expected a name such as 8.0, 9.0a, 12.0+PTX, sm_80 or gfx942");
    }
  }
  return targets;
}

Coverage coverage(const GpuTargets& present, const GpuTarget& wanted) {
  auto best = Coverage::none;
  for (const auto& code : present) best = std::max(best, coverage_by(code, wanted));
  return best;
}

std::string amd_processor(std::string_view target_id) {
  const size_t start = std::min(target_id.find("gfx"), target_id.find("amdgcnspirv"));
  if (start == std::string_view::npos) return {};
  const auto name = target_id.substr(start, 32);
  return std::string(name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-")));
}

}  // namespace wheelmill::wheel
