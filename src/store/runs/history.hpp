// Stores the events of all runs, so that past runs can be listed, shown and resumed.
//
// They are in the SQLite file runs/history.db, which several processes can use at once. `PRAGMA user_version`
// holds the format version. Format 1:
//
//   runs(id, folder)                        `folder` is the repository's directory.
//   events(run, number, time, kind, data)   `time` is in ms since 1970. For the rest, see event_json.hpp.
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
  std::optional<RunFinished> end;  // Empty if the run is still running or was killed.
};

class History {
 public:
  static Result<History> open(const std::string& runs_directory);

  // Lists the runs whose directories still exist, newest first. An empty `repository` means all repositories.
  Result<std::vector<PastRun>> list(const std::string& repository, size_t limit);
  Result<std::vector<PastEvent>> events(const std::string& run, int64_t after = 0);

  // A RunStarted event deletes the events of any earlier run that had the same number.
  Result<> add(const std::string& run, const std::vector<PastEvent>& events);
  Result<> remove(const std::string& run);

 private:
  History(std::string directory, Database database)
      : directory_(std::move(directory)), database_(std::move(database)) {}
  Result<> erase(int64_t run);

  std::string directory_;
  Database database_;
};

// Writes one run's events in a background thread, so that no job waits for the disk or for another process.
class HistoryWriter {
 public:
  HistoryWriter(std::string runs_directory, std::string run);

  void add(const Event& event);
  // Waits until all events are written. Returns the error if some could not be written.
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
