#include "remote/uploads.hpp"

#include <algorithm>

namespace wheelmill::remote {
namespace {

constexpr int parallel_uploads = 4;
// The compiles need the memory more.
constexpr uint64_t max_pending_bytes = 500'000'000;

}  // namespace

Uploads::Uploads(GuardedStore& store, const Names& names, OnEnd on_end)
    : store_(store), names_(names), on_end_(std::move(on_end)) {
  for (int i = 0; i < parallel_uploads; ++i)
    workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

void Uploads::add(const std::string& key, std::string bundle) {
  std::unique_lock lock(mutex_);
  if (bundles_.contains(key)) return;
  if (!bundles_.empty() && pending_bytes_ + bundle.size() > max_pending_bytes) {
    lock.unlock();
    store_.report("it takes uploads more slowly than the build makes them, so some were dropped");
    return on_end_(key, std::nullopt);
  }
  pending_bytes_ += bundle.size();
  bundles_[key] = std::move(bundle);
  queue_.push_back(key);
  changed_.notify_all();
}

std::optional<std::string> Uploads::pending(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = bundles_.find(key);
  return found == bundles_.end() || found->second.empty() ? std::nullopt : std::optional(found->second);
}

void Uploads::flush() {
  store_.end_write_pause();
  std::unique_lock lock(mutex_);
  is_flushing_ = true;
  changed_.notify_all();
  changed_.wait(lock, [&] { return bundles_.empty(); });
}

void Uploads::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    const auto item = bundles_.find(queue_.front());
    queue_.pop_front();
    lock.unlock();
    on_end_(item->first, upload(item->first, item->second, stop));
    lock.lock();
    pending_bytes_ -= item->second.size();
    bundles_.erase(item);
    changed_.notify_all();
  }
}

std::optional<uint64_t> Uploads::upload(const std::string& key, const std::string& bundle,
                                        const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const bool is_last_try = is_flushing_;
    lock.unlock();
    const auto sent = store_.put(names_.bundle(key), bundle);
    if (sent) return *sent;
    const auto kind = sent.error().kind;
    if (kind == Fault::Kind::refusal || kind == Fault::Kind::too_large) break;
    if (is_last_try && kind != Fault::Kind::rate_limit) break;
    // A try during the store's pause sends nothing. The short wait lets `GuardedStore::abort` take effect.
    lock.lock();
    changed_.wait_for(lock, stop, std::chrono::duration<double>(std::min(sent.error().retry_seconds, 1.0)),
                      [&] { return is_flushing_ != is_last_try; });
  }
  return std::nullopt;
}

}  // namespace wheelmill::remote
