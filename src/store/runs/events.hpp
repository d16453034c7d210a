// What happens in a run. The scheduler emits these one at a time, with secrets already masked, and the
// store and every view are made from them alone.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compile/record.hpp"
#include "json/value.hpp"

namespace wheelmill::store {

enum class Conclusion { success, failure, cancelled, skipped };

// GitHub's word for it.
std::string_view name_of(Conclusion conclusion);

// Numbers the cells of a run from 0, in the order of their JobQueued.
using JobNumber = size_t;

struct RunStarted {
  std::string id;
  std::string title;
  std::string event;
  std::string ref;
  std::string commit;
  bool uncommitted_changes = false;
  std::string directory;  // The repository's.
  std::string workflow;   // Its file.
  std::string resumes;    // The run whose finished jobs it keeps, if any.
};

// A cell became known. A job that is skipped before its matrix is read counts as one cell.
struct JobQueued {
  JobNumber job = 0;
  std::string id;
  std::string name;
  json::Value matrix;
  std::string key;  // The same in a rerun, and no other cell's.
  // All cells of the jobs that its `needs` names, ascending. A call stands for all cells that it ran, and a
  // called job without `needs` has those of its caller.
  std::vector<JobNumber> needs;
  json::Value callers_matrix;  // The matrix values of the calls around it, as one object; null without any.
};

struct JobStarted {
  JobNumber job = 0;
};

struct StepStarted {
  JobNumber job = 0;
  std::string name;
};

// Whole lines, each with its newline. The text lasts only as long as the call.
struct Log {
  JobNumber job = 0;
  std::string_view lines;
};

struct Annotation {
  JobNumber job = 0;
  std::string level;  // "error", "warning" or "notice".
  std::string message;
  std::string title;
  std::string file;
  int line = 0;
  int column = 0;
  bool from_step = false;    // Not wheelmill's own.
  bool repeats_log = false;  // A problem matcher made it from a line of the log.
};

// What a step wrote to GITHUB_STEP_SUMMARY.
struct StepSummary {
  JobNumber job = 0;
  std::string markdown;
};

struct SourceCompiled {
  JobNumber job = 0;
  compile::Record record;
};

// What a running cell is doing at this moment. It is not stored.
struct JobLoad {
  JobNumber job = 0;
  uint64_t running_compiles = 0;
  uint64_t waiting_compiles = 0;  // For a CPU, for memory, or for another cell's compile of the same file.
  uint64_t memory_bytes = 0;      // Of all its processes.

  bool operator==(const JobLoad&) const = default;
};

struct StoredFile {
  std::string path;
  uint64_t size = 0;
};

struct ArtifactStored {
  JobNumber job = 0;
  std::string name;
  std::string directory;
  std::vector<StoredFile> files;  // All that it now holds, relative to the directory; none once deleted.
  bool legacy = false;            // As in Artifact.
  bool single_file = false;
};

// A file reached a local release or the local package index.
struct Published {
  JobNumber job = 0;
  std::string release;  // Its tag; empty for the package index.
  std::string name;     // As people would download it.
  std::string path;     // On the engine's machine; empty once the file is deleted.
  uint64_t size = 0;
};

// wheelmill.toml took the place of a step, in every cell of its job.
struct StepReplaced {
  std::string workflow;
  std::string job_id;
  size_t index = 0;  // From 1; 0 for the whole job.
  std::string step;
  bool skipped = false;
  std::string reason;
};

struct WheelFinding {
  std::string rule;
  std::string severity;
  std::string message;

  bool operator==(const WheelFinding&) const = default;
};

// A job uploaded a wheel.
struct WheelAudited {
  JobNumber job = 0;
  std::string name;
  std::vector<WheelFinding> findings;
};

struct FailedTest {
  std::string name;
  std::string message;
  std::string file;
  int line = 0;
};

// A built-in action read test results.
struct TestsReported {
  JobNumber job = 0;
  std::string name;
  uint64_t passed = 0;
  uint64_t failed = 0;
  uint64_t skipped = 0;
  double seconds = 0;
  std::vector<FailedTest> failures;  // The first ones.
};

// A skipped step has no StepStarted.
struct StepFinished {
  JobNumber job = 0;
  std::string name;
  Conclusion conclusion = Conclusion::success;
  double seconds = 0;
};

// A cell that never got a machine has no JobStarted.
struct JobFinished {
  JobNumber job = 0;
  Conclusion conclusion = Conclusion::success;
  double seconds = 0;
  std::string reason;       // Why it did not succeed.
  bool no_machine = false;  // It failed for want of a runner or a sandbox.
  StringMap outputs;
  std::string kept_from;       // The earlier run in which it did its work.
  std::string left_directory;  // Where its files were left for `shell`, on its machine.
  std::string runner;          // Its name; empty for the one whose labels mean this machine.
  std::string machine;         // Its host name, or its name in Slurm.
  bool is_remote = false;
};

// Something that the user should know about the whole run.
struct Note {
  std::string text;
  bool passing = false;             // Shown at once, and left out of the summary.
  std::optional<JobNumber> waiter;  // The cell whose wait it explains. It is not stored.
};

struct RunFinished {
  Conclusion conclusion = Conclusion::success;
  double seconds = 0;
};

using Event = std::variant<RunStarted, JobQueued, JobStarted, StepStarted, Log, Annotation, StepSummary,
                           SourceCompiled, JobLoad, ArtifactStored, Published, StepReplaced, WheelAudited,
                           TestsReported, StepFinished, JobFinished, Note, RunFinished>;
using EventSink = std::function<void(const Event&)>;

// The values of both. A key of `inner` that `outer` also has gets an apostrophe.
json::Value join_matrices(const json::Value& outer, const json::Value& inner);

// "warning: a.c:3: Title: message".
std::string describe(const Annotation& annotation);
// `build: step 3, "Install CUDA", is skipped: no network`.
std::string describe(const StepReplaced& replaced);
// "3 passed, 1 failed, 0 skipped".
std::string describe(const TestsReported& tests);
// The event as lines of its job's log, for all but Log itself; empty for one that shows in no log.
std::string log_text(const Event& event);
// The job that the event concerns, if any.
const JobNumber* job_of(const Event& event);

}  // namespace wheelmill::store
