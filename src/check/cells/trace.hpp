// What each cell would do, as far as its steps can be read: which torch it installs, with which toolkit it
// builds, how it labels the wheel and what it uploads. Local actions and workflows are followed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/cells/versions.hpp"
#include "check/outline.hpp"
#include "check/repository.hpp"

namespace wheelmill::check {

// A span, or some bytes of a script. Those take time to find in the file, and few are ever reported.
struct Place {
  int line = 0;
  int column = 0;
  size_t length = 0;
  const workflow::Template* script = nullptr;
  size_t offset = 0;

  static Place of(Span span) { return {span.line, span.column, static_cast<size_t>(span.length)}; }
  Span span() const { return {line, column, static_cast<int>(length)}; }
  auto operator<=>(const Place&) const = default;
};

// That something happens in a cell, once its job runs.
enum class Certainty {
  doubtful,  // A script or an earlier step decides, perhaps by the cell's values.
  likely,    // It takes a failure, or a failure of its own is allowed.
  sure,
};

struct TorchInstall {
  Place place;
  Certainty certainty = Certainty::sure;
  bool is_literal = false;  // The version is written out, and does not come from the cell.
  std::string version;      // Empty when none is asked for, or it is a nightly's.
  std::optional<GpuBuild> build;
  bool needs_that_build = false;  // Otherwise pip falls back to another index.
  bool is_for_cpu = false;
  std::optional<MinorVersion> python;
  bool python_is_sure = false;
};

struct WheelLabel {
  Place place;
  Certainty certainty = Certainty::sure;
  GpuBuild build;
};

struct ArchList {
  Place place;
  Certainty certainty = Certainty::sure;
  std::string text;
};

struct Upload {
  Place place;
  Certainty certainty = Certainty::sure;
  const StepView* step = nullptr;
  std::string name;
  std::string release;  // What tells one release from another; empty for an artifact.
  std::string guards;   // The conditions that it depends on, and that are the same in all cells.
  bool overwrites = false;
};

// A cell that calls a workflow has one of these for each cell of that workflow.
struct Trace {
  const JobView* job = nullptr;
  const Cell* cell = nullptr;
  std::vector<TorchInstall> installs;
  std::vector<WheelLabel> labels;
  std::map<std::string, ArchList> arch_lists;  // By variable or option.
  std::vector<GpuBuild> toolkits;              // Those that it installs, or that its container has.
  std::vector<Upload> uploads;
  bool builds_wheel = false;
};

// In the order of the jobs and their cells. Past a million steps and commands, the rest are left out.
std::vector<Trace> trace_cells(const Outline& outline, Repository& repository);

bool builds_wheel(const ScriptCommand& command);
// Where the arguments of `pip install` or `uv pip install` start; nothing for another command.
std::optional<size_t> pip_install_arguments(const ScriptCommand& command);

}  // namespace wheelmill::check
