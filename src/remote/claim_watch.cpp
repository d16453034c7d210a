#include "remote/claim_watch.hpp"

#include <algorithm>

#include "base/codec.hpp"
#include "remote/clock.hpp"

namespace wheelmill::remote {
namespace {

using compile::HelperReply;

// A machine can be alive while its compile hangs. It must not hold up the others until their time limit.
constexpr double longest_wait_seconds = 3600;

HelperReply wait_reply(double seconds) {
  return {.kind = HelperReply::Kind::wait, .wait_milliseconds = static_cast<uint64_t>(seconds * 1000) + 1};
}

}  // namespace

ClaimWatch::ClaimWatch(const Coordination& shared, std::string key, bool uses_claims)
    : shared_(shared), key_(std::move(key)), uses_claims_(uses_claims), started_(now_seconds()) {}

HelperReply ClaimWatch::next(bool has_cpu) {
  if (now_seconds() - started_ > longest_wait_seconds) uses_claims_ = false;
  const bool is_repeated = has_waited_ && !has_cpu;
  if (is_repeated) {
    if (!turn_) turn_ = shared_.budget.reserve();
    if (const double early = *turn_ - now_seconds(); early > 0) return wait_reply(early);
    turn_.reset();
  }
  auto reply = poll(has_cpu);
  if (!reply) return after_fault(reply.error());
  failing_since_.reset();
  if (is_repeated && reply->kind == HelperReply::Kind::hit) shared_.budget.refund();
  return *std::move(reply);
}

StoreResult<HelperReply> ClaimWatch::poll(bool has_cpu) {
  for (;; ++generation_, holder_.reset(), reserved_since_.reset()) {
    Strings names{shared_.names.bundle(key_)};
    if (uses_claims_ && !holder_) names.push_back(shared_.names.claim(key_, generation_));
    auto found = TRY(shared_.store.get(names));
    if (found && found->index == 0) return HelperReply{HelperReply::Kind::hit, std::move(found->value)};
    if (!uses_claims_) return HelperReply{};
    if (found) holder_ = codec::decode<ClaimRecord>(found->value);
    if (!holder_ && !reserved_since_) return has_cpu ? claim() : HelperReply{HelperReply::Kind::unclaimed};
    // A holder uploads before it releases, so the next round finds any bundle that came meanwhile.
    if (TRY(is_held_by_another())) return wait_for_holder();
  }
}

StoreResult<bool> ClaimWatch::is_held_by_another() {
  // Its maker may have died between reserving the name and writing the value.
  if (!holder_) return now_seconds() - *reserved_since_ < shared_.store.pace().silence / 6;
  if (holder_->machine == shared_.claims.machine()) return shared_.claims.holds(key_);
  return shared_.peers.is_still_held(key_, *holder_);
}

// If the claim cannot be written, the file is compiled without one.
HelperReply ClaimWatch::claim() {
  if (!shared_.store.has_conditional_writes(shared_.names.probe()).value_or(false)) return {};
  const auto creation = shared_.claims.take(key_, generation_).value_or(Creation::unsupported);
  if (creation == Creation::unsupported) return {};
  if (creation == Creation::created) return {HelperReply::Kind::claimed};
  reserved_since_ = now_seconds();
  return wait_for_holder();
}

HelperReply ClaimWatch::wait_for_holder() {
  const auto& pace = shared_.store.pace();
  has_waited_ = true;
  return wait_reply(std::clamp((now_seconds() - started_) / 16, pace.shortest_poll, pace.longest_poll));
}

// A short outage does not make this machine repeat what another one is compiling.
HelperReply ClaimWatch::after_fault(const Fault& fault) {
  if (fault.kind == Fault::Kind::rate_limit) return wait_reply(fault.retry_seconds);
  if (!failing_since_) failing_since_ = now_seconds();
  const bool may_recover =
      now_seconds() + fault.retry_seconds - *failing_since_ < shared_.store.pace().silence;
  return has_waited_ && may_recover ? wait_reply(fault.retry_seconds) : HelperReply{};
}

}  // namespace wheelmill::remote
