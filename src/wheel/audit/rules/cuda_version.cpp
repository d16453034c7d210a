// Checks that the linked CUDA or ROCm libraries match the local version label and the given torch. Only major
// versions are compared, because the libraries are compatible within a major version, and labels often name a
// different minor version.
#include <algorithm>
#include <set>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/binary/gpu_libraries.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Returns the toolkits that a binary needs: those of its own runtime or GPU code, and those of every GPU
// library that it links, also through other libraries of the wheel.
std::set<Toolkits> needed_toolkits(const Binary& binary, const Contents& contents) {
  std::set<Toolkits> needed;
  if (const auto own = compute_of(binary); own.runtime != Runtime::unknown) {
    const int major = own.version ? own.version->first : 0;
    // The names of libraries are added below, and tell more.
    const auto names_version = [](const auto& name) {
      return toolkits_of(name).value_or(Toolkits{}).is_exact();
    };
    if (std::ranges::none_of(binary.needed, names_version)) needed.insert({own.runtime, major, major});
  }
  for (const auto* linked : with_dependencies({&binary}, contents)) {
    for (const auto& library : linked->needed) {
      if (const auto toolkits = toolkits_of(library)) needed.insert(*toolkits);
    }
  }
  return needed;
}

void compare_toolkit(const Contents& contents, const std::string& claim, const Compute& claimed,
                     std::string_view help, RuleResults& results) {
  if (claimed.runtime == Runtime::unknown) return;
  std::vector<const Binary*> matching;
  std::vector<const Binary*> mismatched;
  std::map<std::string, Strings> others;
  for (const auto& binary : contents.binaries) {
    if (binary.machine.empty() || (binary.needed.empty() && binary.gpu.targets.empty())) continue;
    const auto needed = needed_toolkits(binary, contents);
    std::optional<Toolkits> wrong;
    bool has_version = false;
    for (const auto& toolkits : needed) {
      has_version = has_version || toolkits.oldest != 0;
      if (!fits(toolkits, claimed) && !(wrong && wrong->is_exact())) wrong = toolkits;
    }
    if (wrong) {
      others[to_text(*wrong)].push_back(binary.path);
      mismatched.push_back(&binary);
    } else if (has_version) {
      matching.push_back(&binary);
    }
  }
  // One match is enough, because a wheel may contain a library for each toolkit. A library that a mismatched
  // binary brings in is no such alternative.
  mismatched = with_dependencies(std::move(mismatched), contents);
  if (std::ranges::any_of(matching,
                          [&](const auto* one) { return std::ranges::count(mismatched, one) == 0; }))
    return;
  for (const auto& [toolkit, paths] : others) {
    results.error(fail("{} {}, but {} {} built for {}", claim, to_text(claimed), some_of(paths),
                       paths.size() == 1 ? "is" : "are", toolkit)
                      .help("{}", help));
  }
}

}  // namespace

void check_cuda_version(const AuditInput& input, RuleResults& results) {
  compare_toolkit(input.contents, "the local version label says", input.label.compute,
                  "`wheelmill wheel inspect` lists the linked libraries; check which toolkit the build finds "
                  "through CUDA_HOME or PATH, or correct the label with `wheelmill wheel retag --local`",
                  results);
  if (input.torch != nullptr && std::ranges::any_of(input.contents.binaries, links_torch)) {
    compare_toolkit(input.contents, fmt::format("torch {} is for", input.torch->version),
                    input.torch->compute, "an extension must use the same GPU runtime as torch", results);
  }
}

}  // namespace wheelmill::wheel
