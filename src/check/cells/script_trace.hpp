// Follows the commands of a cell's scripts, and notes in its trace what they do.
#pragma once

#include <optional>

#include "check/cells/trace.hpp"
#include "check/script/script_summary.hpp"

namespace wheelmill::check {

// What carries over from one step of a cell to the next.
struct CellState {
  Trace trace;
  StringMap exported;  // Through GITHUB_ENV.
  std::optional<MinorVersion> python;
  bool python_is_sure = false;
};

// The steps of one job or composite action, as they are run in a cell.
struct Frame {
  Knowledge knowledge;
  Certainty certainty = Certainty::sure;
  std::string guards;
  std::optional<Span> caller;  // In another file, everything is reported where this one names it.

  Place place(Span span) const { return Place::of(caller.value_or(span)); }
};

// `frame` has the step's own variables and certainty.
void trace_script(const StepView& step, const ScriptGist& gist, const Frame& frame, CellState& state);

// For a variable, wherever it is set.
void note_variable(std::string_view name, const std::string& value, const Place& place, Certainty certainty,
                   Trace& trace);
// For a text that may name a wheel.
void note_label(std::string_view text, const Place& place, Certainty certainty, Trace& trace);

}  // namespace wheelmill::check
