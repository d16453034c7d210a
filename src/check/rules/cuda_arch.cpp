// cuda-arch: reports a GPU architecture that a cell requests but its CUDA toolkit does not support.
#include <algorithm>

#include "check/cells/axes.hpp"
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

// Returns 90 for "9.0", "9.0a+PTX", "90-real", "sm_90" or "compute_90".
std::optional<int> sm_number(std::string_view word) {
  for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
    if (word.starts_with(prefix)) word.remove_prefix(prefix.size());
  }
  const auto digits = word.substr(0, word.find_first_not_of("0123456789."));
  const auto suffix = word.substr(digits.size(), word.find_first_of("+-") - digits.size());
  if (digits.size() > 4 || (!suffix.empty() && !is_any_of(suffix, "a f"))) return std::nullopt;
  if (const auto dotted = wheel::parse_minor_version(digits))
    return dotted->second < 10 ? std::optional(dotted->first * 10 + dotted->second) : std::nullopt;
  const auto number = parse_integer(digits).value_or(0);
  return number >= 20 && number < 300 ? std::optional(static_cast<int>(number)) : std::nullopt;
}

void check_arch_list(const wheel::Facts& facts, const wheel::CudaFacts& toolkit, const Trace& trace,
                     const ArchList& list, CellFindings& found) {
  const auto text = replace_all(replace_all(list.text, ";", " "), ",", " ");
  for (const auto word : split_words(text)) {
    const auto sm = sm_number(word);
    if (!sm) continue;
    const bool is_too_old = toolkit.oldest_sm && *sm < *toolkit.oldest_sm;
    const bool is_too_new = toolkit.newest_sm && *sm > *toolkit.newest_sm;
    if (!is_too_old && !is_too_new) continue;
    const auto first_to_have_it =
        std::ranges::find_if(facts.cuda, [&](const auto& any) { return any.newest_sm >= *sm; });
    // Do not report an architecture that is newer than every toolkit in the table.
    if (first_to_have_it == facts.cuda.end()) continue;
    auto failure = fail("CUDA {} cannot target sm_{}", toolkit.cuda.text(), *sm);
    found.add(
        trace, list.certainty == Certainty::sure ? Severity::error : Severity::warning, list.place,
        is_too_old
            ? std::move(failure).help(
                  "this toolkit supports sm_{} and later; remove the architecture, or use an older toolkit",
                  *toolkit.oldest_sm)
            : std::move(failure).help("this architecture needs CUDA {} or later",
                                      first_to_have_it->cuda.text()));
  }
}

}  // namespace

void check_cuda_arch(Subject& subject) {
  CellFindings found;
  const bool may_have_axes =
      !subject.options.axes.cuda.empty() || contains_any(subject.outline.loaded.text, "cuda CUDA cu1");
  for (const auto& trace : subject.traces()) {
    if (trace.arch_lists.empty() && !may_have_axes) continue;
    const auto axes = axes_of(*trace.cell, subject.options.axes);
    const auto differs = [&](const GpuBuild& other) { return other.version != trace.toolkits[0].version; };
    if (std::ranges::any_of(trace.toolkits, differs) || (trace.toolkits.empty() && !axes.gpu)) continue;
    const auto& build = trace.toolkits.empty() ? axes.gpu->value : trace.toolkits[0];
    const auto* toolkit = build.platform == Platform::cuda && build.has_minor
                              ? subject.facts().of_cuda(build.version)
                              : nullptr;
    if (!toolkit) continue;

    for (auto [name, list] : trace.arch_lists) {
      if (list.certainty == Certainty::doubtful) continue;
      if (trace.toolkits.empty() || build.is_derived) list.certainty = Certainty::likely;
      check_arch_list(subject.facts(), *toolkit, trace, list, found);
    }
    if (trace.arch_lists.empty() && axes.arch) {
      const auto place = Place::of(span_of_axis(*trace.job->job, axes.arch->key));
      check_arch_list(subject.facts(), *toolkit, trace, {place, Certainty::likely, axes.arch->value}, found);
    }
  }
  found.report(subject);
}

}  // namespace wheelmill::check
