// The directory that holds a run's files. The run's events are in the history instead. Format 1:
//
//   runs/ID/format               The line "1".
//   runs/ID/recipe               See recipe.hpp.
//   runs/ID/source/              The snapshot, if the source had uncommitted changes.
//   runs/ID/logs/N-JOB.log       The log of cell N of the run.
//   runs/ID/logs/N-JOB.md        The cell's step summaries, if any, separated by blank lines.
//   runs/ID/artifacts/NAME/...   The files of each artifact.
//   runs/ID/wheels/N/...         The wheels that cell N left in its workspace, if it did not succeed.
//   runs/ID/scratch/             Temporary files. Removed when the run ends.
//   runs/ID/lock                 A shared lock on it keeps `cache gc` from removing the run.
//   runs/ID/status/lock          The run holds an exclusive lock on it until the run ends.
//   runs/ID/status/running       An empty file, renamed to RESULT-MILLISECONDS when the run ends.
//
// A rename needs no free space, so the result is saved even if the disk is too full for the history. Runs
// made by the first release have no `status` directory.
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
  // Creates the directory for a new run in `runs`, with the next free number.
  static Result<RunDirectory> create(const std::string& runs);
  // Opens the directory of a finished or running run, for reading.
  static Result<RunDirectory> open(const std::string& runs, const std::string& id);
  RunDirectory(RunDirectory&& other) noexcept = default;
  RunDirectory& operator=(RunDirectory&&) = delete;
  ~RunDirectory();

  const std::string& id() const { return id_; }
  std::string recipe() const { return path_ + "/recipe"; }
  std::string source() const { return path_ + "/source"; }
  std::string logs() const { return path_ + "/logs"; }
  std::string artifacts() const { return path_ + "/artifacts"; }
  std::string wheels() const { return path_ + "/wheels"; }
  std::string scratch() const { return path_ + "/scratch"; }
  std::string log_file(const JobQueued& cell) const { return stem_of(cell) + ".log"; }
  std::string summary_file(const JobQueued& cell) const { return stem_of(cell) + ".md"; }
  bool is_running() const;

  Result<> record(const Event& event);

 private:
  RunDirectory(std::string id, std::string path, DirectoryLock in_use);
  std::string stem_of(const JobQueued& cell) const;

  std::string id_;
  std::string path_;
  DirectoryLock in_use_;
  DirectoryLock running_;
  std::map<JobNumber, std::string> stems_;
  std::map<JobNumber, Fd> open_logs_;
};

// Reads the result from the `status` of the run directory `run`. Returns nothing if it has none.
std::optional<RunFinished> read_run_end(const std::string& run);

// Removes the scratch directories of runs that were killed.
void remove_abandoned_scratch(const std::string& runs);

}  // namespace wheelmill::store
