// What a run leaves behind, beside its events in the history. Format 1:
//
//   runs/ID/format               The line "1".
//   runs/ID/recipe               See recipe.hpp.
//   runs/ID/source/              The snapshot, if the source had uncommitted changes.
//   runs/ID/logs/N-JOB.log       The log of cell N of the run.
//   runs/ID/logs/N-JOB.md        Its step summaries, if it wrote any, with a blank line between them.
//   runs/ID/artifacts/NAME/...   The files of each artifact.
//   runs/ID/scratch/             Only while the run lasts.
//   runs/ID/lock                 A shared lock on it keeps `cache gc` from removing the run.
//   runs/ID/status/lock          The run holds an exclusive lock on it until the run ends.
//   runs/ID/status/running       An empty file, renamed to RESULT-MILLISECONDS when the run ends.
//
// A rename needs no free space, so the result is kept even when a full disk stops the history from growing.
// Runs from before `status` was added do not have it.
#pragma once

#include <map>
#include <string>

#include "base/directory_lock.hpp"
#include "base/error.hpp"
#include "base/fd.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::store {

class RunDirectory {
 public:
  // Takes the next free number under `runs`.
  static Result<RunDirectory> create(const std::string& runs);
  // An earlier run's, or one's that goes on, to read.
  static Result<RunDirectory> open(const std::string& runs, const std::string& id);
  RunDirectory(RunDirectory&& other) noexcept = default;
  RunDirectory& operator=(RunDirectory&&) = delete;
  ~RunDirectory();

  const std::string& id() const { return id_; }
  std::string recipe() const { return path_ + "/recipe"; }
  std::string source() const { return path_ + "/source"; }
  std::string logs() const { return path_ + "/logs"; }
  std::string artifacts() const { return path_ + "/artifacts"; }
  std::string scratch() const { return path_ + "/scratch"; }
  std::string log_file(const JobQueued& cell) const { return stem_of(cell) + ".log"; }
  std::string summary_file(const JobQueued& cell) const { return stem_of(cell) + ".md"; }
  bool is_running() const;

  Result<> record(const Event& event);

 private:
  RunDirectory(std::string id, std::string path, DirectoryLock hold);
  std::string stem_of(const JobQueued& cell) const;

  std::string id_;
  std::string path_;
  DirectoryLock hold_;
  DirectoryLock running_;
  std::map<JobNumber, std::string> stems_;
  std::map<JobNumber, Fd> open_logs_;
};

// How the run in the directory `run` ended, if its `status` says so.
std::optional<RunFinished> read_run_end(const std::string& run);

// Removes the scratch directories of runs that were killed.
void remove_abandoned_scratch(const std::string& runs);

}  // namespace wheelmill::store
