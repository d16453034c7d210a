#include "remote/own_claims.hpp"

#include <limits>

#include "base/codec.hpp"
#include "base/files.hpp"
#include "compile/heartbeat.hpp"
#include "compile/remote/messages.hpp"
#include "remote/clock.hpp"

namespace wheelmill::remote {
namespace {

// A launcher that has not renewed its claim for this long was killed or suspended.
constexpr double claim_lifetime_seconds = 8 * compile::claim_renewal_seconds;
constexpr double never = std::numeric_limits<double>::infinity();

}  // namespace

OwnClaims::OwnClaims(GuardedStore& store, const Names& names)
    : store_(store),
      names_(names),
      machine_(random_name(20)),
      heartbeat_(compile::repeat_every(std::min(store.pace().heartbeat / 10, 1.0), [this] {
        release_expired_by(now_seconds());
        if (is_status_due()) write_status();
      })) {}

bool OwnClaims::holds(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return expiry_by_key_.contains(key);
}

StoreResult<Creation> OwnClaims::take(const std::string& key, int generation) {
  std::unique_lock lock(mutex_);
  // The claim itself is a sign of life.
  if (expiry_by_key_.empty() && !is_status_outdated_) last_status_ = now_seconds();
  // The key is listed before the claim exists, so that every later status has it.
  if (!expiry_by_key_.emplace(key, never).second) return Creation::exists;
  const ClaimRecord claim{machine_, ++sequence_};
  lock.unlock();

  auto creation = store_.create(names_.claim(key, generation), codec::encode(claim));
  lock.lock();
  if (creation == Creation::created) {
    expiry_by_key_[key] = now_seconds() + claim_lifetime_seconds;
    is_status_outdated_ = true;
  } else {
    expiry_by_key_.erase(key);
  }
  return creation;
}

void OwnClaims::renew(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (const auto held = expiry_by_key_.find(key); held != expiry_by_key_.end())
    held->second = std::max(held->second, now_seconds() + claim_lifetime_seconds);
}

void OwnClaims::keep_for_upload(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (const auto held = expiry_by_key_.find(key); held != expiry_by_key_.end()) held->second = never;
}

void OwnClaims::release(const std::string& key, bool has_result) {
  const std::lock_guard lock(mutex_);
  if (expiry_by_key_.erase(key) == 0) return;
  is_status_outdated_ = true;
  if (!has_result) has_abandoned_claim_ = true;
}

void OwnClaims::release_expired_by(double time) {
  const std::lock_guard lock(mutex_);
  if (std::erase_if(expiry_by_key_, [&](const auto& held) { return held.second < time; }) > 0)
    is_status_outdated_ = has_abandoned_claim_ = true;
}

void OwnClaims::release_unfinished() { release_expired_by(never); }

bool OwnClaims::is_status_due() {
  const std::lock_guard lock(mutex_);
  const double interval = store_.pace().heartbeat / (has_abandoned_claim_ ? 6 : 1);
  return (is_status_outdated_ || !expiry_by_key_.empty()) && now_seconds() - last_status_ >= interval;
}

void OwnClaims::write_status() {
  std::unique_lock lock(mutex_);
  StatusRecord status{++sequence_};
  for (const auto& [key, expiry] : expiry_by_key_) status.held_keys.push_back(key);
  const bool had_abandoned_claim = std::exchange(has_abandoned_claim_, false);
  is_status_outdated_ = false;
  lock.unlock();

  const bool was_written = store_.put(names_.status(machine_), codec::encode(status)).has_value();
  lock.lock();
  if (was_written) {
    last_status_ = now_seconds();
  } else {
    is_status_outdated_ = true;
    has_abandoned_claim_ |= had_abandoned_claim;
  }
}

void OwnClaims::finish() {
  heartbeat_ = {};
  release_unfinished();
  if (is_status_outdated_) write_status();
}

}  // namespace wheelmill::remote
