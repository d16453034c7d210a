// label-mismatch: a wheel is labelled with one CUDA, while torch comes from another's index.
#include <algorithm>

#include "check/subject.hpp"

namespace wheelmill::check {

void check_label_mismatch(Subject& subject) {
  CellFindings found;
  for (const auto& trace : subject.traces()) {
    if (trace.installs.empty() || !trace.builds_wheel) continue;
    const auto& install = trace.installs.back();
    const auto differs = [&](const TorchInstall& other) { return other.build != install.build; };
    // With several, it is not known which one the wheel is built against.
    if (!install.build || std::ranges::any_of(trace.installs, differs)) continue;
    const auto& torch = *install.build;
    const auto agrees = [&](const WheelLabel& label) {
      return label.build.version.first == torch.version.first &&
             (!label.build.has_minor || !torch.has_minor || label.build.version == torch.version);
    };
    const auto label = std::ranges::find_if(
        trace.labels, [&](const WheelLabel& any) { return any.build.platform == torch.platform; });
    if (label == trace.labels.end() || std::ranges::any_of(trace.labels, agrees)) continue;

    const bool is_minor = label->build.version.first == torch.version.first;
    const bool is_sure = std::min(install.certainty, label->certainty) == Certainty::sure;
    found.add(trace, is_minor || !is_sure ? Severity::warning : Severity::error, install.place,
              fail("the wheel is labelled {}, but torch comes from the index for {}", label->build.text(),
                   torch.text())
                  .help("take both from one matrix key: {}",
                        is_minor ? "users choose a wheel by their torch's build"
                                 : "the wheel will not load with the torch that it names"));
  }
  found.report(subject);
}

}  // namespace wheelmill::check
