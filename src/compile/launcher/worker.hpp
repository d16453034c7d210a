// One thread of a launcher: it runs tools within the ledger's limits, and waits for others' work without a
// seat.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/process.hpp"
#include "compile/activity.hpp"
#include "compile/admission/ledger.hpp"
#include "compile/admission/peaks.hpp"
#include "compile/settings.hpp"
#include "compile/storage/lease.hpp"

namespace wheelmill::compile {

class Worker {
 public:
  // `source` is the file's name in its project. The settings and the presence outlive the worker.
  Worker(const Settings& settings, std::string source, Presence& presence);

  // For light work, such as preprocessing. Without a usable ledger, work runs unadmitted rather than not at
  // all.
  void reserve(bool is_short);
  // Runs a tool once there is room for it, and again, at last alone, if memory ran out.
  Result<Captured> run(const Command& command, const Task& task);
  // Waits until nobody else is making the key, and calls `before_waiting` if anybody is. A suspended launcher
  // does not count. Without locks, the worst is work done twice.
  std::optional<Lease> lock_key(const std::string& key, const std::function<void()>& before_waiting = {});
  // Calls `work` with 0 to `count` - 1, all at once and each with a worker of its own.
  void in_parallel(size_t count, const std::function<void(Worker&, size_t)>& work);

  const Settings& settings() const { return settings_; }
  // The directory in which the digests of this machine's tools are remembered; empty for none.
  std::string digest_memory() const {
    return ledger_.directory.empty() ? "" : ledger_.directory + "/digests";
  }
  // The CPU time of the tool that `run` ran last, without any attempts that were cut short.
  uint64_t last_run_milliseconds() const { return last_run_milliseconds_; }
  // The most memory that one of their tools took.
  uint64_t peak_bytes() const { return peak_bytes_; }

 private:
  void claim(Demand demand);
  void wait(Awaited awaited, const std::function<void()>& waiting);

  const Settings& settings_;
  Presence& presence_;
  Ledger ledger_;
  std::string source_;
  std::optional<Reservation> reservation_;
  Reservation::Turn turn_ = Reservation::Turn::new_call;
  uint64_t last_run_milliseconds_ = 0;
  uint64_t peak_bytes_ = 0;
};

}  // namespace wheelmill::compile
