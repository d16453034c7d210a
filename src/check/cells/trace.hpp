// Predicts what each cell would do by reading its steps: which torch it installs, which toolkit it builds
// with, which local version it gives the wheel, and what it uploads. Local actions and workflows are
// followed. The result is a Trace, which is computed once and shared by the rules for wheel matrices.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/cells/versions.hpp"
#include "check/outline.hpp"
#include "check/repository.hpp"

namespace wheelmill::check {

// Either a span in the file, or a byte range in a script. A byte range is converted to a span only when it is
// reported, because the conversion is slow and few places are reported.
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

// How certain it is that something happens in a cell, given that the job runs.
enum class Certainty {
  doubtful,  // It depends on a script or an earlier step, and so perhaps on the cell's values.
  likely,    // It happens only after a failure or in some cells, or it is allowed to fail.
  sure,
};

struct TorchInstall {
  Place place;
  Certainty certainty = Certainty::sure;
  bool is_literal = false;  // The version is written in the script, and does not come from a variable.
  std::string version;      // Empty if no version is requested, or for a nightly build.
  std::optional<GpuBuild> build;
  bool requires_exact_build = false;  // If false, pip can fall back to another index.
  bool is_for_cpu = false;
  std::optional<MinorVersion> python;
  bool python_is_sure = false;
};

struct LocalVersion {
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
  std::string release;             // Identifies the release. Empty for an artifact.
  std::string unknown_conditions;  // The text of the `if` conditions on the upload whose results are unknown.
  bool overwrites = false;
};

// What one cell does. A cell that calls a workflow has one Trace for each cell of the called workflow.
struct Trace {
  const JobView* job = nullptr;
  const Cell* cell = nullptr;
  std::vector<TorchInstall> installs;
  std::vector<LocalVersion> local_versions;
  std::map<std::string, ArchList> arch_lists;  // The key is the variable or option that holds the list.
  std::vector<GpuBuild> toolkits;  // The CUDA toolkits that the cell installs or has in its container.
  std::vector<Upload> uploads;
  bool builds_wheel = false;
  const JobView* running_job =
      nullptr;          // The job with the steps. It is in a called workflow if `job` is a call.
  std::string runs_on;  // Its runner label, if it has only one.
  std::string cache_mode;
};

// Returns the traces in the order of the jobs and their cells. Tracing stops after a million steps and
// commands, and the remaining cells are omitted.
std::vector<Trace> trace_cells(const Outline& outline, Repository& repository);

bool builds_wheel(const ScriptCommand& command);
// Returns the index of the first argument after `pip install` or `uv pip install`, or nullopt for any other
// command.
std::optional<size_t> pip_install_arguments(const ScriptCommand& command);

}  // namespace wheelmill::check
