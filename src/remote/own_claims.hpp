// The claims that this machine holds, and the status that tells other machines about them.
//
// A claim in the store is never changed or deleted, because GitHub's cache allows neither. So each machine
// also writes one status, which lists the claims that it still holds. That is one upload for each heartbeat,
// however many files the machine is compiling.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <thread>
#include <tuple>

#include "remote/guarded_store.hpp"
#include "remote/names.hpp"

namespace wheelmill::remote {

// A machine numbers its claims and its statuses in one sequence, so a reader knows which one is newer.
struct ClaimRecord {
  std::string machine;
  uint64_t sequence = 0;

  static auto fields(auto& self) { return std::tie(self.machine, self.sequence); }
};

struct StatusRecord {
  uint64_t sequence = 0;
  Strings held_keys;

  static auto fields(auto& self) { return std::tie(self.sequence, self.held_keys); }
};

// Several threads may use one OwnClaims at once.
class OwnClaims {
 public:
  // The arguments must outlive this object.
  OwnClaims(GuardedStore& store, const Names& names);

  // A random name for this helper.
  const std::string& machine() const { return machine_; }
  bool holds(const std::string& key);

  StoreResult<Creation> take(const std::string& key, int generation);
  void renew(const std::string& key);
  // The result is waiting to be uploaded, so the claim needs no more renewals.
  void keep_for_upload(const std::string& key);
  // Other machines learn at once of a claim that has no result.
  void release(const std::string& key, bool has_result);

  // Releases the claims of launchers that are still compiling.
  void release_unfinished();
  // Stops the heartbeat, and writes a last status without claims.
  void finish();

 private:
  void release_expired_by(double time);
  bool is_status_due();
  void write_status();

  GuardedStore& store_;
  const Names& names_;
  std::string machine_;
  std::mutex mutex_;
  std::map<std::string, double> expiry_by_key_;
  uint64_t sequence_ = 0;
  double last_status_ = 0;
  bool is_status_outdated_ = false;
  bool has_abandoned_claim_ = false;
  std::jthread heartbeat_;
};

}  // namespace wheelmill::remote
