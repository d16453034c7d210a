#include "store/runs/history.hpp"

#include <fcntl.h>

#include <chrono>

#include "base/files.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::store {
namespace {

int64_t number_in(const std::string& text) { return parse_integer(text).value_or(0); }

Result<int64_t> format_of(Database& database) {
  int64_t format = 0;
  TRY(database.execute("PRAGMA user_version", {}, [&](const Strings& row) { format = number_in(row[0]); }));
  return format;
}

Result<> make_tables(Database& database) {
  TRY(database.execute("CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, folder TEXT NOT NULL)"));
  TRY(
      database.execute("CREATE TABLE IF NOT EXISTS events (run INTEGER, number INTEGER, time INTEGER NOT "
                       "NULL, kind TEXT NOT NULL, "
                       "data TEXT NOT NULL, PRIMARY KEY (run, number)) WITHOUT ROWID"));
  return database.execute("PRAGMA user_version = 1");
}

}  // namespace

Result<History> History::open(const std::string& runs_directory) {
  TRY(make_directories(runs_directory));
  const auto path = runs_directory + "/history.db";
  auto database = TRY(Database::open(path));
  const auto format = TRY(format_of(database));
  if (format > 1)
    return fail("{} has format {}, from a newer wheelmill", path, format).help("upgrade wheelmill");
  if (format == 0) TRY(database.transaction([&] { return make_tables(database); }));
  return History(runs_directory, std::move(database));
}

Result<std::vector<PastRun>> History::list(const std::string& repository, size_t limit) {
  std::vector<PastRun> runs;
  const auto take = [&](const Strings& row) {
    if (runs.size() == limit || !is_directory(join_path(directory_, row[0]))) return;
    const auto first = from_stored({row[2], row[3]});
    const auto last = from_stored({row[4], row[5]});
    if (!first || !std::holds_alternative<RunStarted>(*first)) return;
    auto& run = runs.emplace_back(PastRun{std::get<RunStarted>(*first), number_in(row[1])});
    run.end = last && std::holds_alternative<RunFinished>(*last)
                  ? std::get<RunFinished>(*last)
                  : read_run_end(join_path(directory_, row[0]));
  };
  TRY(database_.execute(
      "SELECT id, a.time, a.kind, a.data, z.kind, z.data FROM runs JOIN events a ON a.run = id AND a.number "
      "= 1 "
      "JOIN events z ON z.run = id AND z.number = (SELECT max(number) FROM events WHERE run = id) "
      "WHERE ?1 IN ('', folder) ORDER BY id DESC",
      {repository}, take));
  return runs;
}

Result<std::vector<PastEvent>> History::events(const std::string& run, int64_t after) {
  std::vector<PastEvent> events;
  const auto take = [&](const Strings& row) {
    if (auto event = from_stored({row[2], row[3]}))
      events.push_back({number_in(row[0]), number_in(row[1]), *std::move(event)});
  };
  TRY(database_.execute(
      "SELECT number, time, kind, data FROM events WHERE run = ? AND number > ? ORDER BY number",
      {number_in(run), after}, take));
  return events;
}

Result<> History::erase(int64_t run) {
  TRY(database_.execute("DELETE FROM events WHERE run = ?", {run}));
  return database_.execute("DELETE FROM runs WHERE id = ?", {run});
}

Result<> History::add(const std::string& run, const std::vector<PastEvent>& events) {
  const auto id = number_in(run);
  return database_.transaction([&]() -> Result<> {
    for (const auto& [number, time, event] : events) {
      if (const auto* start = std::get_if<RunStarted>(&event)) {
        TRY(erase(id));
        TRY(database_.execute("INSERT INTO runs VALUES (?, ?)", {id, start->directory}));
      }
      if (const auto stored = to_stored(event)) {
        TRY(database_.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)",
                              {id, number, time, stored->kind, stored->json}));
      }
    }
    return {};
  });
}

Result<> History::remove(const std::string& run) {
  return database_.transaction([&] { return erase(number_in(run)); });
}

HistoryWriter::HistoryWriter(std::string runs_directory, std::string run)
    : directory_(std::move(runs_directory)),
      run_(std::move(run)),
      thread_([this](const std::stop_token& stop) { write(stop); }) {}

void HistoryWriter::add(const Event& event) {
  constexpr size_t max_annotations = 100;  // Per job. The job's log still has all of them.
  if (std::holds_alternative<Log>(event) || std::holds_alternative<StepSummary>(event) ||
      std::holds_alternative<JobLoad>(event) || std::holds_alternative<WorkerLoad>(event))
    return;
  const std::lock_guard lock(mutex_);
  if (const auto* annotation = std::get_if<Annotation>(&event);
      annotation != nullptr && ++annotations_[annotation->job] > max_annotations)
    return;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  waiting_.push_back({++count_, std::chrono::duration_cast<std::chrono::milliseconds>(now).count(), event});
  // Write at once the events that a rerun needs: the start of the run, and finished jobs. A job that took
  // less than a second is cheap to run again, so its event can wait.
  const auto* job = std::get_if<JobFinished>(&event);
  urgent_ |= count_ == 1 || (job != nullptr && job->seconds >= 1);
  if (urgent_ || waiting_.size() == 1) changed_.notify_one();
}

Result<> HistoryWriter::finish() {
  thread_ = {};
  return written_;
}

// If a write fails, for example on a full disk, its events are retried with the next ones. So the history has
// no gaps.
void HistoryWriter::write(const std::stop_token& stop) {
  constexpr size_t reserved_bytes = size_t{1} << 20;
  // Reserve some space and free it when the run ends, so that the last events fit even if the disk is full.
  const auto reserve = join_path(directory_, run_) + "/scratch/history-reserve";
  if (const auto file = open_file(reserve, O_WRONLY | O_CREAT)) fallocate(file->get(), 0, 0, reserved_bytes);

  auto history = History::open(directory_);
  std::vector<PastEvent> batch;
  const auto write_batch = [&] {
    if (!history) history = History::open(directory_);
    written_ = history ? history->add(run_, batch) : std::unexpected(history.error());
    if (written_) batch.clear();
  };
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return !waiting_.empty(); });
    changed_.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return urgent_; });
    last = stop.stop_requested();
    urgent_ = false;
    std::ranges::move(std::exchange(waiting_, {}), std::back_inserter(batch));
    lock.unlock();
    if (!batch.empty()) write_batch();
  }
  best_effort(remove_tree(reserve));
  if (!batch.empty()) write_batch();
}

}  // namespace wheelmill::store
