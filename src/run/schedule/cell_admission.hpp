// Delays the start of a local cell until the disk has space for it and no compiles are waiting.
//
// A cell's time limits count from its start, so it is better to wait before the start than after it. A cell
// never waits here when no other cell is running, so the run always makes progress.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

#include "agent/outer/cache_directory.hpp"

namespace wheelmill::run {

// Returns the bytes that an ordinary user may still write, or a very large number if that is unknown.
uint64_t free_bytes(const std::string& directory);

class CellAdmission {
 public:
  // The disk space that is reserved for a running cell. The destructor releases it.
  class Claim {
   public:
    Claim(CellAdmission& admission, uint64_t bytes) : admission_(admission), bytes_(bytes) {}
    Claim(const Claim&) = delete;
    ~Claim();

   private:
    CellAdmission& admission_;
    uint64_t bytes_;
  };

  explicit CellAdmission(agent::CacheDirectory cache) : cache_(std::move(cache)) {}

  // Blocks until the cell may start. `job` identifies the job among all jobs that this machine runs.
  // `on_wait` is called with the reason for a wait. Returns null if `stop` fires first.
  std::unique_ptr<Claim> enter(const std::string& job, const std::function<void(const std::string&)>& on_wait,
                               const std::stop_token& stop);
  // Records the disk space that one cell of the job used, for later cells and runs. It replaces the earlier
  // value.
  void record_disk_usage(const std::string& job, uint64_t bytes) const;

 private:
  std::string footprint_file(const std::string& job) const;
  struct Obstacle {
    enum class Kind : uint8_t { none, disk_space, compile_queue };
    Kind kind = Kind::none;
    std::string text;
  };
  Obstacle obstacle(uint64_t wanted) const;

  agent::CacheDirectory cache_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  uint64_t claimed_ = 0;
  uint64_t free_when_idle_ = 0;
};

}  // namespace wheelmill::run
