// The events of all runs, in the SQLite file runs/history.db. Format 1, which `PRAGMA user_version` states:
//
//   runs(id, directory)                        The directory is the repository's.
//   events(run, number, time, kind, data)   The time in ms since 1970; kind and data as in event_json.hpp.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "store/runs/database.hpp"
#include "store/runs/event_json.hpp"

namespace wheelmill::store {

struct PastEvent {
  int64_t number = 0;
  int64_t time_ms = 0;
  Event event;
};

struct PastRun {
  RunStarted start;
  int64_t started_ms = 0;
  std::optional<RunFinished> end;  // None while it goes on, or after it was killed.
};

class History {
 public:
  static Result<History> open(const std::string& runs_directory);

  // The newest first, and only those whose directory is still there. An empty `repository` means all.
  Result<std::vector<PastRun>> list(const std::string& repository, size_t most);
  Result<std::vector<PastEvent>> events(const std::string& run, int64_t after = 0);

  // A run's first event takes the place of all that an earlier run of that number left.
  Result<> add(const std::string& run, const std::vector<PastEvent>& events);
  Result<> remove(const std::string& run);

 private:
  History(std::string directory, Database database)
      : directory_(std::move(directory)), database_(std::move(database)) {}
  Result<> erase(int64_t run);

  std::string directory_;
  Database database_;
};

// Adds one run's events on a thread of its own, so that no job waits for the disk or for another process.
class HistoryWriter {
 public:
  HistoryWriter(std::string runs_directory, std::string run);

  void add(const Event& event);
  // Returns when all is written, or with what kept it from that.
  Result<> finish();

 private:
  void write(const std::stop_token& stop);

  std::string directory_;
  std::string run_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<PastEvent> waiting_;
  bool urgent_ = false;
  int64_t count_ = 0;
  std::map<JobNumber, size_t> annotations_;
  Result<> written_;
  std::jthread thread_;
};

}  // namespace wheelmill::store
