// What a run leaves behind. Format 1:
//
//   runs/ID/format               The line "1".
//   runs/ID/logs/N-JOB.log       The log of cell N of the run.
//   runs/ID/logs/N-JOB.md        Its step summaries, if it wrote any.
//   runs/ID/artifacts/NAME/...   The files of each artifact.
//   runs/ID/scratch/             Only while the run lasts.
#pragma once

#include <map>
#include <string>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "store/events.hpp"

namespace wheelmill::store {

class RunFolder {
 public:
  // Takes the next free number under `runs`.
  static Result<RunFolder> create(const std::string& runs);
  RunFolder(RunFolder&& other) noexcept = default;
  RunFolder& operator=(RunFolder&&) = delete;
  ~RunFolder();

  const std::string& id() const { return id_; }
  std::string logs() const { return path_ + "/logs"; }
  std::string artifacts() const { return path_ + "/artifacts"; }
  std::string scratch() const { return path_ + "/scratch"; }

  Result<> record(const Event& event);
  // Of a cell that has been queued.
  std::string log_file(JobNumber job) const { return stems_.at(job) + ".log"; }

 private:
  RunFolder(std::string id, std::string path, Fd hold);

  std::string id_;
  std::string path_;
  Fd hold_;  // Locked while the run lasts.
  std::map<JobNumber, std::string> stems_;
  std::map<JobNumber, Fd> open_logs_;
};

// Removes the scratch folders of runs that were killed.
void remove_abandoned_scratch(const std::string& runs);

}  // namespace wheelmill::store
