// Makes a Store safe to depend on: each value is verified, and a store that fails costs little time.
//
// After a failure, requests fail at once for a while, and for longer after each further failure. Reads and
// writes are paused separately, because a store that is full can still be read. Only the first failure is
// reported.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "remote/stores/store.hpp"

namespace wheelmill::remote {

// Several threads may use one GuardedStore at once.
class GuardedStore {
 public:
  // `on_problem` is called at most once.
  GuardedStore(std::unique_ptr<Store> store, std::function<void(const std::string&)> on_problem);

  // A value that is damaged, or was stored under another name, counts as absent.
  StoreResult<std::optional<Found>> get(Strings names);
  // Returns the number of bytes that were sent.
  StoreResult<uint64_t> put(const std::string& name, std::string_view value);
  StoreResult<Creation> create(const std::string& name, std::string_view value);
  // Whether a second `create` of one name fails. The first call may write to `probe_name`.
  StoreResult<bool> has_conditional_writes(const std::string& probe_name);
  // Whether that test was made, and failed.
  bool lacks_conditional_writes();

  // Allows a write at once, although the last one failed. A rate limit and a refusal still hold.
  void end_write_pause();
  // Ends the running requests, and makes all later ones fail.
  void abort() { stop_.request_stop(); }
  void report(const std::string& problem);

  const Pace& pace() const { return pace_; }
  uint64_t downloaded_bytes() const { return downloaded_bytes_; }
  uint64_t rate_limits() const { return rate_limits_; }

 private:
  // The state of reading, or of writing.
  struct Lane {
    const char* verb;
    Fault fault;
    double paused_until = 0;
    int failures = 0;  // In a row.
    double rate_limited_seconds = 0;
  };

  template <class Request>
  auto attempt(Lane& lane, int tries, const Request& request) -> decltype(request());
  std::optional<Fault> pause_of(const Lane& lane);
  Fault note_fault(Lane& lane, Fault fault);

  std::unique_ptr<Store> store_;
  Pace pace_;
  std::function<void(const std::string&)> on_problem_;
  std::stop_source stop_;
  std::mutex mutex_;
  Lane reads_{"read"};
  Lane writes_{"write to"};
  std::mutex probe_mutex_;
  std::optional<bool> has_conditional_writes_;
  std::atomic<bool> has_reported_ = false;
  std::atomic<uint64_t> downloaded_bytes_ = 0;
  std::atomic<uint64_t> rate_limits_ = 0;
};

}  // namespace wheelmill::remote
