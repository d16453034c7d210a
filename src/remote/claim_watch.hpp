// Follows one file that this machine needs, until the store has its bundle or this machine may compile it.
//
// Claims on a key have generations. To take over from a machine that has failed, a machine claims the next
// generation, so that only one of the waiting machines does. A claim is only advice: when in doubt, the file
// is compiled twice.
#pragma once

#include "compile/remote/messages.hpp"
#include "remote/peers.hpp"

namespace wheelmill::remote {

// What all of a helper's watches share.
struct Coordination {
  GuardedStore& store;
  const Names& names;
  OwnClaims& claims;
  Peers& peers;
  PollBudget& budget;
};

class ClaimWatch {
 public:
  // `shared` must outlive this object. Without `uses_claims`, the watch only looks for the bundle.
  ClaimWatch(const Coordination& shared, std::string key, bool uses_claims);

  // Does not block, except for its own requests to the store.
  compile::HelperReply next(bool has_cpu);
  // Whether the file was ever found claimed by another machine.
  bool has_waited() const { return has_waited_; }

 private:
  StoreResult<compile::HelperReply> poll(bool has_cpu);
  StoreResult<bool> is_held_by_another();
  compile::HelperReply claim();
  compile::HelperReply wait_for_holder();
  compile::HelperReply after_fault(const Fault& fault);

  const Coordination& shared_;
  std::string key_;
  bool uses_claims_;
  double started_;
  int generation_ = 0;
  std::optional<ClaimRecord> holder_;
  std::optional<double> reserved_since_;  // When the claim was found to exist, if it cannot be read yet.
  std::optional<double> turn_;            // The time that the poll budget gave to the next poll.
  std::optional<double> failing_since_;
  bool has_waited_ = false;
};

}  // namespace wheelmill::remote
