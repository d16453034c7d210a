#include "scaffold/switches.hpp"

#include <algorithm>
#include <array>

namespace wheelmill::scaffold {
namespace {

struct SwitchKind {
  Switch::Purpose purpose;
  std::string_view endings;  // Name suffixes. The first one that the script uses is chosen.
};

constexpr auto switch_kinds = std::to_array<SwitchKind>({
    {Switch::Purpose::from_source, "FORCE_BUILD BUILD_FROM_SOURCE FORCE_SOURCE_BUILD NO_PREBUILT"},
    {Switch::Purpose::cuda, "FORCE_ONLY_CUDA FORCE_CUDA WITH_CUDA USE_CUDA ENABLE_CUDA"},
    {Switch::Purpose::cuda, "BUILD_CUDA BUILD_CUDA_EXT KEEP_CUDA_BUILD FORCE_CUDA_BUILD"},
    {Switch::Purpose::cpu, "FORCE_ONLY_CPU FORCE_CPU CPU_ONLY NO_CUDA DISABLE_CUDA"},
});

// Projects put their own name before the suffix. A prefix with a word such as NO or SKIP reverses the
// meaning, so it does not match.
const Variable* variable_ending_in(const std::vector<Variable>& variables, std::string_view endings) {
  for (const auto ending : split_words(endings)) {
    for (const auto& variable : variables) {
      const auto name = "_" + variable.name;
      if (!name.ends_with("_" + std::string(ending))) continue;
      const auto before = name.substr(0, name.size() - ending.size());
      if (!before.contains("_NO_") && !before.contains("_SKIP_") && !before.contains("_DISABLE_"))
        return &variable;
    }
  }
  return nullptr;
}

}  // namespace

void find_switches(const SetupScript& script, Extension& extension) {
  const auto variables = script.variables();
  for (const auto& [purpose, endings] : switch_kinds) {
    const auto* variable = variable_ending_in(variables, endings);
    if (variable) extension.switches.push_back({purpose, variable->name, variable->on});
    if (variable && purpose == Switch::Purpose::cpu) extension.builds_for_cpu = true;
  }
  // Use the variable only if the script adds the "+" itself. Otherwise it may expect something other than a
  // plain local version label.
  const auto* label = variable_ending_in(variables, "LOCAL_VERSION");
  if (label && script.says("}+{")) extension.label_variable = label->name;

  const auto* list = variable_ending_in(variables, "CUDA_ARCHS CUDA_ARCHITECTURES");
  if (list && list->fallback.contains(';') &&
      list->fallback.find_first_not_of("0123456789af;") == std::string::npos)
    extension.arch_variable = list->name;
  extension.fixes_architectures = (script.says("arch=compute_") || script.says("-arch=sm_")) &&
                                  !variable_ending_in(variables, "TORCH_CUDA_ARCH_LIST");
}

}  // namespace wheelmill::scaffold
