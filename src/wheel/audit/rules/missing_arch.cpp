// Checks that the wheel has code for each GPU architecture that the user asked for.
#include <algorithm>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

bool has_code_for_vendor(const GpuTargets& targets, const GpuTarget& wanted) {
  const auto is_amd = [](const GpuTarget& target) { return target.kind == GpuTarget::Kind::amd; };
  return std::ranges::any_of(targets, [&](const auto& target) { return is_amd(target) == is_amd(wanted); });
}

}  // namespace

void check_architectures(const AuditInput& input, RuleResults& results) {
  GpuTargets all;
  for (const auto& binary : input.contents.binaries)
    all.insert(binary.gpu.targets.begin(), binary.gpu.targets.end());
  const auto present = all.empty() ? "no GPU code" : join(names_of(all), ", ");

  for (const auto& wanted : input.architectures) {
    const auto name = to_text(wanted);
    const auto* const variable =
        wanted.kind == GpuTarget::Kind::amd ? "PYTORCH_ROCM_ARCH" : "TORCH_CUDA_ARCH_LIST";
    const auto help =
        fmt::format("add the architecture to {}, or to setup.py if that has its own list", variable);
    const auto covered = coverage(all, wanted);
    if (covered == Coverage::none) {
      results.error(fail("there is no code for {}: the wheel has {}", name, present).help("{}", help));
      continue;
    }
    if (covered == Coverage::compiled_on_load) {
      results.warning(
          fail("there is no machine code for {}, so the driver compiles it on first use: the wheel has {}",
               name, present)
              .help("{}", help));
    }
    // A library without this architecture gives only a warning. That is often intended, for example when the
    // kernels for one GPU have their own library.
    Strings lacking;
    for (const auto& binary : input.contents.binaries) {
      const auto& targets = binary.gpu.targets;
      if (!binary.machine.empty() && has_code_for_vendor(targets, wanted) &&
          coverage(targets, wanted) == Coverage::none) {
        lacking.push_back(binary.path);
      }
    }
    if (!lacking.empty())
      results.warning(fail("there is code for {}, but not in {}", name, some_of(lacking)));
  }
}

}  // namespace wheelmill::wheel
