// Follows the commands of one script for one cell, and records what they do in the cell's Trace. trace.cpp
// walks the jobs and steps, and calls this for each `run` step.
#pragma once

#include <optional>

#include "check/cells/trace.hpp"
#include "check/script/script_summary.hpp"

namespace wheelmill::check {

// The state that passes from one step of a cell to the next.
struct CellState {
  Trace trace;
  StringMap exported;  // Environment variables written to GITHUB_ENV.
  std::optional<MinorVersion> python;
  bool python_is_sure = false;
};

// What is known while tracing the steps of one job or composite action for one cell.
struct Frame {
  Knowledge knowledge;
  Certainty certainty = Certainty::sure;
  std::string unknown_conditions;
  std::optional<Span> caller;  // Set while tracing another file. Findings are then reported at this `uses`.

  Place place(Span span) const { return Place::of(caller.value_or(span)); }
};

// `frame` must already include the step's own environment variables and certainty.
void trace_script(const StepView& step, const ScriptSummary& summary, const Frame& frame, CellState& state);

// Records an environment or shell variable if it holds GPU architectures or a wheel's local version.
void note_variable(std::string_view name, const std::string& value, const Place& place, Certainty certainty,
                   Trace& trace);
// Records the CUDA or ROCm version if the text contains a wheel's local version.
void note_local_version(std::string_view text, const Place& place, Certainty certainty, Trace& trace);

}  // namespace wheelmill::check
