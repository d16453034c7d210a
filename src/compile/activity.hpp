// How a job's launchers tell what they have done and are doing, through files beside their log:
//
//   LOG             The records, which are only ever appended.
//   LOG.news        Not empty once there are new records. The engine removes it.
//   LOG.calls/NAME  Locked by a launcher as long as it lives. Its size is the launcher's `WaitReason`.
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

// What a launcher waits for. Where launchers differ, the last in this list explains the wait best.
enum class WaitReason { nothing, turn, same_compile, cpu, memory };

// One launcher's file. A call runs while any of its threads is at work, and begins with one. With an empty
// `log`, or on a full disk, nothing is told.
class LauncherStatus {
 public:
  explicit LauncherStatus(const std::string& log);

  void add_working_threads(int change);
  // Says what the thread that stopped working waits for.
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
  uint64_t memory_bytes = 0;  // Of the process that asks, and all its descendants.

  static auto fields(auto& self) {
    return std::tie(self.records, self.has_more, self.running, self.waiting, self.awaited, self.memory_bytes);
  }
};

// Only the counts of running and waiting launchers, and what they wait for.
Activity read_launchers(const std::string& log);
// With the records from the byte `offset` on. An empty `log` gives the memory alone.
Activity read_activity(const std::string& log, uint64_t offset);

}  // namespace wheelmill::compile
