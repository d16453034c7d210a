// unshared-kernels: suggests wheelmill's action for cells on GitHub's runners that compile the same CUDA
// kernels.
#include <algorithm>
#include <map>

#include "check/cells/axes.hpp"
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

bool builds_with_nvcc(const Trace& trace) {
  const auto is_cuda = [](const GpuBuild& toolkit) { return toolkit.platform == Platform::cuda; };
  const auto is_for_cpu = [](const TorchInstall& install) { return install.is_for_cpu; };
  return trace.builds_wheel && std::ranges::none_of(trace.installs, is_for_cpu) &&
         (std::ranges::any_of(trace.toolkits, is_cuda) || trace.arch_lists.contains("TORCH_CUDA_ARCH_LIST"));
}

// The action does nothing for a build that has a compile cache, that runs in a Dockerfile, or that may not
// write to GitHub's cache.
bool would_gain(const Trace& trace) {
  const auto is_obstacle = [](const StepView& step) {
    const auto text = to_lower(step.action ? step.action->uses.text : step.script.text);
    return contains_any(text, "wheelmill ccache") || text.contains("docker build") ||
           text.contains("podman build");
  };
  return trace.runs_on.starts_with("ubuntu-") && trace.running_job != nullptr &&
         std::ranges::none_of(trace.running_job->steps, is_obstacle) &&
         (trace.cache_mode.empty() || trace.cache_mode == "write");
}

}  // namespace

void check_unshared_kernels(Subject& subject) {
  if (subject.outline.action || !subject.is_valid() ||
      !to_lower(subject.outline.loaded.text).contains("cuda"))
    return;
  // The number of cells in each group that differs only in Python.
  std::map<const JobView*, std::map<std::pair<std::string, const JobView*>, size_t>> groups;
  for (const auto& trace : subject.traces()) {
    if (!trace.cell->matrix || !builds_with_nvcc(trace) || !would_gain(trace)) continue;
    if (const auto rest = matrix_without_python(*trace.cell->matrix, subject.options.axes))
      ++groups[trace.job][{*rest + trace.runs_on, trace.running_job}];
  }
  for (const auto& [job, sizes] : groups) {
    size_t cells = 0;
    for (const auto& [group, size] : sizes) cells += size > 1 ? size : 0;
    if (cells == 0) continue;
    subject.warning(job->job->span,
                    fail("{} cells compile CUDA kernels that a cell for another Python compiles too", cells)
                        .help("add the step `uses: OWNER/wheelmill@VERSION` before the build{}, so that the "
                              "cells split the kernels between them",
                              job->job->call ? " in the called workflow" : ""));
  }
}

}  // namespace wheelmill::check
