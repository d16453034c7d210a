// torch-compat: reports a torch version that has no build for the cell's Python, CUDA or ROCm version.
#include <algorithm>

#include "check/cells/axes.hpp"
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

using wheel::TorchFacts;

std::string list_versions(const std::vector<MinorVersion>& versions) {
  Strings texts;
  for (const auto& version : versions) texts.push_back(version.text());
  return join(texts, ", ");
}

// A version that is newer than everything in the tables may exist by now, so it is not reported.
bool is_beyond_facts(const wheel::Facts& facts, const GpuBuild& build) {
  const auto reaches = [&](MinorVersion known) { return known >= build.version; };
  if (build.platform == Platform::cuda && std::ranges::any_of(facts.cuda, reaches, &wheel::CudaFacts::cuda))
    return false;
  return std::ranges::none_of(facts.torch, [&](const TorchFacts& torch) {
    return std::ranges::any_of(build.platform == Platform::cuda ? torch.cuda : torch.rocm, reaches);
  });
}

std::optional<Failure> missing_python_build(const wheel::Facts& facts, const TorchFacts& torch,
                                            MinorVersion python) {
  if (!torch.oldest_python || !torch.newest_python) return std::nullopt;
  if (python >= *torch.oldest_python && python <= *torch.newest_python) return std::nullopt;
  if (std::ranges::none_of(facts.torch, [&](const TorchFacts& any) { return any.newest_python >= python; }))
    return std::nullopt;
  return fail("torch {} has no build for Python {}", torch.torch.text(), python.text())
      .help("this torch version has builds for Python {} to {}; change a version, or add an `exclude`",
            torch.oldest_python->text(), torch.newest_python->text());
}

// If `is_exact` is false, any build with the same major version matches. That is enough for a toolkit
// version.
std::optional<Failure> missing_gpu_build(const wheel::Facts& facts, const TorchFacts& torch,
                                         const GpuBuild& build, bool is_exact) {
  const auto& builds = build.platform == Platform::cuda ? torch.cuda : torch.rocm;
  const auto fits = [&](MinorVersion known) {
    return is_exact && build.has_minor ? known == build.version : known.first == build.version.first;
  };
  if (builds.empty() || std::ranges::any_of(builds, fits) || is_beyond_facts(facts, build))
    return std::nullopt;
  return fail("torch {} has no build for {}", torch.torch.text(), build.text())
      .help("this torch version has builds for {}; change a version, or add an `exclude`",
            list_versions(builds));
}

void check_torch_install(const wheel::Facts& facts, const Trace& trace, const TorchInstall& install,
                         const Axes& axes, CellFindings& found) {
  const auto version = torch_version(install.version);
  const auto* torch = version ? facts.of_torch(*version) : nullptr;
  // If a script picks a literal version in a branch, it probably picks the right one for the cell.
  if (!torch || (install.is_literal && install.certainty == Certainty::doubtful)) return;
  const auto add = [&](std::optional<Failure> problem, bool is_sure) {
    if (!problem) return;
    found.add(trace, is_sure && install.certainty == Certainty::sure ? Severity::error : Severity::warning,
              install.place, std::move(*problem));
  };
  if (install.python && (install.python_is_sure || !install.is_literal)) {
    add(missing_python_build(facts, *torch, *install.python), install.python_is_sure);
  } else if (axes.python && !install.is_literal) {
    add(missing_python_build(facts, *torch, axes.python->value), false);
  }
  if (install.build) {
    add(missing_gpu_build(facts, *torch, *install.build, true),
        install.requires_exact_build && !install.build->is_derived);
  } else if (axes.gpu && !install.is_literal && !install.is_for_cpu) {
    add(missing_gpu_build(facts, *torch, axes.gpu->value, axes.gpu_names_an_index), false);
  }
}

// Checks the matrix values alone. Used when the steps do not show which torch version the cell installs.
void check_torch_axes(const wheel::Facts& facts, const Trace& trace, const Axes& axes, CellFindings& found) {
  const auto* torch = axes.torch ? facts.of_torch(axes.torch->value) : nullptr;
  if (!torch) return;
  const auto add = [&](std::optional<Failure> problem) {
    if (problem)
      found.add(trace, Severity::warning, Place::of(span_of_axis(*trace.job->job, axes.torch->key)),
                std::move(*problem));
  };
  if (axes.python) add(missing_python_build(facts, *torch, axes.python->value));
  if (axes.gpu) add(missing_gpu_build(facts, *torch, axes.gpu->value, axes.gpu_names_an_index));
}

}  // namespace

void check_torch_compat(Subject& subject) {
  CellFindings found;
  const auto& traces = subject.traces();
  const bool has_torch_axis =
      !subject.options.axes.torch.empty() || contains_any(subject.outline.loaded.text, "torch TORCH Torch");
  for (size_t first = 0, end = 0; first < traces.size(); first = end) {
    const auto axes = has_torch_axis ? axes_of(*traces[first].cell, subject.options.axes) : Axes{};
    bool shows_version = false;
    for (; end < traces.size() && traces[end].cell == traces[first].cell; ++end) {
      for (const auto& install : traces[end].installs) {
        check_torch_install(subject.facts(), traces[end], install, axes, found);
        shows_version |= !install.version.empty();
      }
    }
    if (!shows_version && axes.torch) check_torch_axes(subject.facts(), traces[first], axes, found);
  }
  found.report(subject);
}

}  // namespace wheelmill::check
