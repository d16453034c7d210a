// label-mismatch: reports a wheel whose local version label, such as "+cu124", names a different CUDA or ROCm
// version than the torch that it is built against.
#include <algorithm>

#include "check/subject.hpp"

namespace wheelmill::check {

void check_label_mismatch(Subject& subject) {
  CellFindings found;
  for (const auto& trace : subject.traces()) {
    if (trace.installs.empty() || !trace.builds_wheel) continue;
    const auto& install = trace.installs.back();
    const auto differs = [&](const TorchInstall& other) { return other.build != install.build; };
    // If the cell installs different torch builds, it is unknown which one the wheel is built against.
    if (!install.build || std::ranges::any_of(trace.installs, differs)) continue;
    const auto& torch = *install.build;
    const auto agrees = [&](const LocalVersion& label) {
      return label.build.version.first == torch.version.first &&
             (!label.build.has_minor || !torch.has_minor || label.build.version == torch.version);
    };
    const auto label = std::ranges::find_if(
        trace.local_versions, [&](const LocalVersion& any) { return any.build.platform == torch.platform; });
    if (label == trace.local_versions.end() || std::ranges::any_of(trace.local_versions, agrees)) continue;

    const bool is_minor = label->build.version.first == torch.version.first;
    const bool is_sure = std::min(install.certainty, label->certainty) == Certainty::sure;
    found.add(trace, is_minor || !is_sure ? Severity::warning : Severity::error, install.place,
              fail("the wheel's local version says {}, but torch comes from the index for {}",
                   label->build.text(), torch.text())
                  .help("take both versions from one matrix key: {}",
                        is_minor ? "users choose the wheel that matches their torch build"
                                 : "the wheel will not load with the torch build that its name suggests"));
  }
  found.report(subject);
}

}  // namespace wheelmill::check
