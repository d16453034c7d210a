// How a job's launchers report what they have done and what they are doing.
//
// The build starts the launchers, so they have no connection to the engine. They write these files, and the
// agent or `wheelmill exec` reads them:
//
//   LOG             The records, which are only ever appended.
//   LOG.news        Exists when there are new records. The engine removes it.
//   LOG.calls/NAME  Locked by a launcher while it runs. Its size is the launcher's `WaitReason`.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "base/file_lock.hpp"

namespace wheelmill::compile {

inline std::string news_path(const std::string& log) { return log + ".news"; }

void append_records(const std::string& log, std::string_view lines);

// What a launcher is waiting for. When launchers wait for different things, the user is told the one that
// comes last in this list, because it explains the wait best.
enum class WaitReason { nothing, turn, same_compile, other_machine, disk, worker, cpu, memory };

// The status file of one launcher. The launcher counts as running while at least one of its threads is
// working, and it starts with one working thread. If `log` is empty or the disk is full, nothing is reported.
class LauncherStatus {
 public:
  explicit LauncherStatus(const std::string& log);

  void add_working_threads(int change);
  // Records what the thread that stopped working is waiting for.
  void note_wait(WaitReason awaited);

 private:
  void write_state() const;

  std::optional<FileLock> lock_;
  std::mutex mutex_;
  int working_ = 1;
  WaitReason awaited_ = WaitReason::turn;
};

struct Activity {
  std::string records;  // Whole lines of the log.
  bool has_more = false;
  uint64_t running = 0;
  uint64_t waiting = 0;
  WaitReason awaited = WaitReason::nothing;
  uint64_t memory_bytes = 0;  // The memory of the calling process and all its descendants.

  static auto fields(auto& self) {
    return std::tie(self.records, self.has_more, self.running, self.waiting, self.awaited, self.memory_bytes);
  }
};

// Fills in only the numbers of running and waiting launchers, and what they are waiting for.
Activity read_launchers(const std::string& log);
// Fills in only the records, which start at byte `offset` of the log.
void read_new_records(const std::string& log, uint64_t offset, Activity& activity);
// Fills in everything. If `log` is empty, only the memory is
// filled in.
Activity read_activity(const std::string& log, uint64_t offset);

}  // namespace wheelmill::compile
