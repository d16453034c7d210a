#include "remote/guarded_store.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/sleep.hpp"
#include "compile/storage/cache_files.hpp"
#include "remote/clock.hpp"

namespace wheelmill::remote {
namespace {

constexpr int tries_for_an_error = 3;
constexpr double longest_pause_seconds = 300;
// The HTTP client does not download more than 256 MiB.
constexpr size_t largest_upload = 250'000'000;

// A lookup holds a CPU, so a store that is slower than this costs more than it saves.
bool was_too_slow(double seconds, size_t bytes) { return seconds > 5 + static_cast<double>(bytes) / 200'000; }

StoreResult<std::string> packed_for_store(const std::string& name, std::string_view value) {
  auto packed = compile::pack(name, value);
  if (!packed) return std::unexpected(Fault{Fault::Kind::too_large, packed.error().message});
  if (packed->size() <= largest_upload) return *std::move(packed);
  return std::unexpected(
      Fault{Fault::Kind::too_large, "an entry is larger than " + format_size(largest_upload)});
}

}  // namespace

GuardedStore::GuardedStore(std::unique_ptr<Store> store, std::function<void(const std::string&)> on_problem)
    : store_(std::move(store)), pace_(store_->pace()), on_problem_(std::move(on_problem)) {
  if (store_->creates_exclusively()) has_conditional_writes_ = true;
}

void GuardedStore::report(const std::string& problem) {
  if (!has_reported_.exchange(true)) on_problem_(problem);
}

std::optional<Fault> GuardedStore::pause_of(const Lane& lane) {
  if (stop_.stop_requested()) return Fault{Fault::Kind::refusal, "the build was interrupted"};
  const std::lock_guard lock(mutex_);
  auto fault = lane.fault;
  fault.retry_seconds = lane.paused_until - now_seconds();
  return fault.retry_seconds > 0 ? std::optional(fault) : std::nullopt;
}

Fault GuardedStore::note_fault(Lane& lane, Fault fault) {
  using Kind = Fault::Kind;
  std::unique_lock lock(mutex_);
  const double now = now_seconds();
  // Requests that were in flight together count as one failure.
  const bool is_new = now >= lane.paused_until;
  if (fault.kind == Kind::rate_limit) {
    if (is_new) lane.rate_limited_seconds += fault.retry_seconds;
    if (is_new) ++rate_limits_;
    if (lane.rate_limited_seconds > pace_.rate_limit_patience) fault.kind = Kind::timeout;
  } else if (fault.kind == Kind::refusal) {
    fault.retry_seconds = std::numeric_limits<double>::infinity();
  } else if (fault.kind != Kind::too_large) {
    const int doublings = lane.failures + (fault.kind == Kind::timeout ? 3 : 0);
    fault.retry_seconds = std::min(std::ldexp(pace_.first_pause, doublings), longest_pause_seconds);
    if (is_new) ++lane.failures;
  }
  if (now + fault.retry_seconds > lane.paused_until) {
    lane.paused_until = now + fault.retry_seconds;
    lane.fault = fault;
  }
  lock.unlock();
  if (fault.kind != Kind::rate_limit && !stop_.stop_requested())
    report(fmt::format("cannot {} it: {}", lane.verb, fault.message));
  return fault;
}

template <class Request>
auto GuardedStore::attempt(Lane& lane, int tries, const Request& request) -> decltype(request()) {
  for (int number = 1;; ++number) {
    if (auto pause = pause_of(lane)) return std::unexpected(*std::move(pause));
    auto result = request();
    if (result) {
      const std::lock_guard lock(mutex_);
      lane.failures = 0;
      return result;
    }
    if (result.error().kind != Fault::Kind::error || number == tries)
      return std::unexpected(note_fault(lane, std::move(result).error()));
    sleep_unless_stopped(pace_.first_pause / 25 * number, stop_.get_token());
  }
}

StoreResult<std::optional<Found>> GuardedStore::get(Strings names) {
  for (size_t skipped = 0; !names.empty();) {
    const double start = now_seconds();
    auto found =
        TRY(attempt(reads_, tries_for_an_error, [&] { return store_->get(names, stop_.get_token()); }));
    const size_t bytes = found ? found->value.size() : 0;
    downloaded_bytes_ += bytes;
    if (was_too_slow(now_seconds() - start, bytes))
      note_fault(reads_, {Fault::Kind::timeout, "it is too slow"});
    if (!found) break;
    auto value = compile::unpack(names[found->index], found->value);
    if (value && !value->empty()) return Found{skipped + found->index, *std::move(value)};
    if (!value) report("it holds a damaged entry, which was ignored");
    skipped += found->index + 1;
    names.erase(names.begin(), names.begin() + static_cast<ptrdiff_t>(found->index) + 1);
  }
  return std::nullopt;
}

StoreResult<uint64_t> GuardedStore::put(const std::string& name, std::string_view value) {
  if (auto pause = pause_of(writes_)) return std::unexpected(*std::move(pause));
  const auto packed = packed_for_store(name, value);
  if (!packed) return std::unexpected(note_fault(writes_, packed.error()));
  TRY(attempt(writes_, tries_for_an_error, [&] { return store_->put(name, *packed, stop_.get_token()); }));
  return packed->size();
}

// If a try fails after it has created the name, the next try finds that the name exists.
StoreResult<Creation> GuardedStore::create(const std::string& name, std::string_view value) {
  const auto packed = TRY(packed_for_store(name, value));
  return attempt(writes_, tries_for_an_error,
                 [&] { return store_->create(name, packed, stop_.get_token()); });
}

StoreResult<bool> GuardedStore::has_conditional_writes(const std::string& probe_name) {
  const std::lock_guard lock(probe_mutex_);
  if (!has_conditional_writes_) {
    auto creation = TRY(create(probe_name, "probe"));
    if (creation == Creation::created) creation = TRY(create(probe_name, "probe"));
    has_conditional_writes_ = creation == Creation::exists;
  }
  return *has_conditional_writes_;
}

bool GuardedStore::lacks_conditional_writes() {
  const std::lock_guard lock(probe_mutex_);
  return has_conditional_writes_ == false;
}

void GuardedStore::end_write_pause() {
  const std::lock_guard lock(mutex_);
  const auto kind = writes_.fault.kind;
  if (kind == Fault::Kind::error || kind == Fault::Kind::timeout) writes_.paused_until = 0;
}

}  // namespace wheelmill::remote
