// The events that describe a run.
//
// The scheduler emits them one at a time, with secrets already masked. The store and every view are built
// only from events, so a past run can be shown in the same way as a live one.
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

// GitHub's name for the conclusion, such as "success".
std::string_view name_of(Conclusion conclusion);

// Identifies a cell. The cells of a run are numbered from 0, in the order of their JobQueued events.
using JobNumber = size_t;

struct RunStarted {
  std::string id;
  std::string title;
  std::string event;
  std::string ref;
  std::string commit;
  bool uncommitted_changes = false;
  std::string directory;  // The repository's directory.
  std::string workflow;   // The workflow file.
  std::string resumes;    // The run that this one resumes, if any. Its finished jobs are kept.
};

// The scheduler has created a cell. A job that is skipped before its matrix is read counts as one cell.
struct JobQueued {
  JobNumber job = 0;
  std::string id;
  std::string name;
  json::Value matrix;
  std::string key;  // Unique within the run, and the same in a rerun.
  // All cells of the jobs in this job's `needs`, in ascending order. A job that calls a workflow stands for
  // all cells that the call ran. A called job without `needs` inherits those of its caller.
  std::vector<JobNumber> needs;
  // The matrix values of the calling jobs, as one object. Null if there are none.
  json::Value callers_matrix;
};

struct JobStarted {
  JobNumber job = 0;
};

struct StepStarted {
  JobNumber job = 0;
  std::string name;
};

// Whole lines, each with its newline. The text is valid only during the call to the sink.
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
  bool from_step = false;    // A step reported it, and not wheelmill itself.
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
  // Compiles that wait for a CPU, for memory, or for another cell's compile of the same file.
  uint64_t waiting_compiles = 0;
  uint64_t memory_bytes = 0;  // The total for all of the cell's processes.

  bool operator==(const JobLoad&) const = default;
};

// What the workers of --compile-on are doing at this moment. It is not stored.
struct WorkerLoad {
  uint64_t workers = 0;
  uint64_t cpus = 0;
  uint64_t starting = 0;  // Workers that have been asked for.
  std::string wait;       // What the first of those is waiting for.
  // The rest count runs of cicc and ptxas.
  uint64_t queued = 0;
  uint64_t running_on_workers = 0;
  uint64_t running_locally = 0;
  uint64_t done = 0;

  uint64_t known() const { return queued + running_on_workers + running_locally + done; }
  bool operator==(const WorkerLoad&) const = default;
};

struct WorkerTask {
  std::string title;
  double start = 0;
  double seconds = 0;
  bool finished = false;  // Otherwise it failed, was cancelled, or was lost with its worker.
};

// A worker of --compile-on has ended. Its times count from the request for it.
struct WorkerUsed {
  std::string name;    // The machine's name.
  std::string runner;  // Empty for the phases that ran on the jobs' own machines.
  int cpus = 0;
  double waited_seconds = 0;
  double seconds = 0;
  double age_seconds = 0;  // The time of this event, which may come a little after the end.
  std::string ending;      // Why it was lost or left out. Empty if it was given back.
  std::vector<WorkerTask> tasks;
};

struct StoredFile {
  std::string path;
  uint64_t size = 0;
};

struct ArtifactStored {
  JobNumber job = 0;
  std::string name;
  std::string directory;
  // All current files, relative to `directory`. Empty if the artifact was deleted.
  std::vector<StoredFile> files;
  bool legacy = false;  // See Artifact::legacy.
  bool single_file = false;
};

// A file was published to a local release or to the local package index.
struct Published {
  JobNumber job = 0;
  std::string release;  // The release's tag. Empty for the package index.
  std::string name;     // The file name for downloads.
  std::string path;     // The path on the engine's machine. Empty if the file was deleted.
  uint64_t size = 0;
};

// A rule in wheelmill.toml replaced or skipped a step, in every cell of its job.
struct StepReplaced {
  std::string workflow;
  std::string job_id;
  size_t index = 0;  // The step's number, from 1. 0 means the whole job.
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
  std::vector<FailedTest> failures;  // Only the first failures.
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
  std::string reason;       // Why the cell did not succeed.
  bool no_machine = false;  // The cell failed because no runner or sandbox was available.
  StringMap outputs;
  std::string kept_from;       // If the result is kept from an earlier run, that run's id.
  std::string left_directory;  // The directory on the cell's machine that was kept for `wheelmill shell`.
  std::string runner;          // The runner's name. Empty for the built-in local runner.
  std::string machine;         // The machine's host name, or its node name in Slurm.
  bool is_remote = false;
};

// Something that the user should know about the whole run.
struct Note {
  std::string text;
  bool passing = false;             // If true, the note is shown at once and left out of the summary.
  std::optional<JobNumber> waiter;  // If the note explains why a cell waits, that cell. This is not stored.
};

struct RunFinished {
  Conclusion conclusion = Conclusion::success;
  double seconds = 0;
};

using Event =
    std::variant<RunStarted, JobQueued, JobStarted, StepStarted, Log, Annotation, StepSummary, SourceCompiled,
                 JobLoad, ArtifactStored, Published, StepReplaced, WheelAudited, TestsReported, StepFinished,
                 JobFinished, Note, RunFinished, WorkerLoad, WorkerUsed>;
using EventSink = std::function<void(const Event&)>;

// Merges two sets of matrix values. If both have a key, the one from `inner` gets an apostrophe appended.
json::Value join_matrices(const json::Value& outer, const json::Value& inner);

// "warning: a.c:3: Title: message".
std::string describe(const Annotation& annotation);
// `build: step 3, "Install CUDA", is skipped: no network`.
std::string describe(const StepReplaced& replaced);
// "3 passed, 1 failed, 0 skipped".
std::string describe(const TestsReported& tests);
// The lines that the event adds to its job's log. Empty for an event that is not logged, and for Log itself.
std::string log_text(const Event& event);
// The job that the event concerns, if any.
const JobNumber* job_of(const Event& event);

}  // namespace wheelmill::store
