// Checks that the linked CUDA or ROCm runtime matches the local version label and the given torch. Only major
// versions are compared, because the runtime is compatible within a major version, and labels often name a
// different minor version.
#include <algorithm>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

bool is_same_toolkit(const Compute& claimed, const Compute& linked) {
  if (claimed.runtime != linked.runtime) return false;
  if (!claimed.version || !linked.version) return true;
  // The version of libamdhip64 is known to equal the ROCm version only for ROCm 5 to 7.
  const int major = claimed.version->first;
  return major == linked.version->first || (claimed.runtime == Runtime::rocm && (major < 5 || major > 7));
}

}  // namespace

void check_cuda_version(const AuditInput& input, RuleResults& results) {
  const auto compare = [&](const std::string& claim, const Compute& claimed, std::string_view help) {
    if (claimed.runtime == Runtime::unknown) return;
    std::map<Compute, Strings> others;
    for (const auto& binary : input.contents.binaries) {
      const auto linked = compute_of(binary);
      if (linked.runtime == Runtime::unknown || binary.machine.empty()) continue;
      if (!is_same_toolkit(claimed, linked)) {
        others[linked].push_back(binary.path);
      } else if (linked.version) {
        return;  // One match is enough: a wheel may contain a library for each toolkit.
      }
    }
    for (const auto& [linked, paths] : others) {
      results.error(fail("{} {}, but {} {} built for {}", claim, to_text(claimed), some_of(paths),
                         paths.size() == 1 ? "is" : "are", to_text(linked))
                        .help("{}", help));
    }
  };
  compare(
      "the local version label says", input.label.compute,
      "check which toolkit the build finds through CUDA_HOME or PATH, or correct the label with `wheelmill "
      "wheel retag --local`");
  if (input.torch != nullptr && std::ranges::any_of(input.contents.binaries, links_torch)) {
    compare(fmt::format("torch {} is for", input.torch->version), input.torch->compute,
            "an extension must use the same GPU runtime as torch");
  }
}

}  // namespace wheelmill::wheel
