// Judges whether another machine still holds a claim, and paces the polls that find this out.
//
// Only changes count. A machine is alive while the sequence number of its status keeps rising, so the clocks
// of two machines need not agree.
#pragma once

#include <map>
#include <mutex>

#include "remote/own_claims.hpp"

namespace wheelmill::remote {

// Spreads a machine's polls over time, so that all jobs of a matrix together stay within a rate limit.
class PollBudget {
 public:
  explicit PollBudget(double spacing_seconds) : spacing_(spacing_seconds) {}

  // Returns the time at which one more request may be sent. That time may have passed.
  double reserve();
  // A poll that found its result was not wasted, so it does not count.
  void refund();

 private:
  double spacing_;
  std::mutex mutex_;
  double next_ = 0;
};

// Several threads may use one Peers at once.
class Peers {
 public:
  // The arguments must outlive this object.
  Peers(GuardedStore& store, const Names& names, PollBudget& budget)
      : store_(store), names_(names), budget_(budget) {}

  // Reads the holder's status, unless that was done a moment ago.
  StoreResult<bool> is_still_held(const std::string& key, const ClaimRecord& claim);

 private:
  struct Peer {
    StatusRecord status;
    uint64_t sequence = 0;  // The highest in any of its claims and statuses.
    double changed = 0;     // When that number last rose.
    double asked = 0;       // When the last read of its status started.
    double answered = 0;    // When the last successful read started.

    void note_sequence(uint64_t number);
  };

  GuardedStore& store_;
  const Names& names_;
  PollBudget& budget_;
  std::mutex mutex_;
  std::map<std::string, Peer> peers_;
};

}  // namespace wheelmill::remote
