// Lets a cell start only when the disk has room for it and compiles are not queueing: once it has started,
// its time limits count. A cell never waits for this while no other is running.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

#include "agent/outer/cache_directory.hpp"

namespace wheelmill::run {

// The bytes that an ordinary user may still write; as good as endless when that is not known.
uint64_t free_bytes(const std::string& directory);

class CellAdmission {
 public:
  // A running cell's claim on the disk.
  class Claim {
   public:
    Claim(CellAdmission& room, uint64_t bytes) : room_(room), bytes_(bytes) {}
    Claim(const Claim&) = delete;
    ~Claim();

   private:
    CellAdmission& room_;
    uint64_t bytes_;
  };

  explicit CellAdmission(agent::CacheDirectory cache) : cache_(std::move(cache)) {}

  // `job` names the job among all that this machine runs. `tell` hears why it waits. Null when stopped first.
  std::unique_ptr<Claim> enter(const std::string& job, const std::function<void(const std::string&)>& tell,
                               const std::stop_token& stop);
  // What one of the job's cells took, for the cells and runs to come. It replaces the earlier figure.
  void learn(const std::string& job, uint64_t bytes) const;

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
