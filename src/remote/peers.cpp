#include "remote/peers.hpp"

#include <algorithm>

#include "base/codec.hpp"
#include "remote/clock.hpp"

namespace wheelmill::remote {

double PollBudget::reserve() {
  constexpr int burst = 8;
  const std::lock_guard lock(mutex_);
  next_ = std::max(next_, now_seconds() - burst * spacing_) + spacing_;
  return next_;
}

void PollBudget::refund() {
  const std::lock_guard lock(mutex_);
  next_ -= spacing_;
}

void Peers::Peer::note_sequence(uint64_t number) {
  if (number <= sequence) return;
  sequence = number;
  changed = now_seconds();
}

StoreResult<bool> Peers::is_still_held(const std::string& key, const ClaimRecord& claim) {
  const auto& pace = store_.pace();
  std::unique_lock lock(mutex_);
  auto& peer = peers_[claim.machine];
  peer.note_sequence(claim.sequence);
  if (const double start = now_seconds(); start - peer.asked >= pace.heartbeat / 3) {
    peer.asked = start;
    lock.unlock();
    budget_.reserve();
    const auto found = TRY(store_.get({names_.status(claim.machine)}));
    const auto status = found ? codec::decode<StatusRecord>(found->value) : std::nullopt;
    lock.lock();
    peer.answered = start;
    if (status && status->sequence > peer.status.sequence) peer.status = *status;
    peer.note_sequence(peer.status.sequence);
  }
  const bool was_released =
      peer.status.sequence > claim.sequence && std::ranges::count(peer.status.held_keys, key) == 0;
  return !was_released && peer.answered - peer.changed < pace.silence;
}

}  // namespace wheelmill::remote
