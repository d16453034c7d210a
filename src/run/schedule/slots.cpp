#include "run/schedule/slots.hpp"

#include <algorithm>
#include <utility>

namespace wheelmill::run {

Slots::Ticket::Ticket(Slots& slots) : slots_(slots) {
  const std::lock_guard lock(slots_.mutex_);
  slots_.queue_.push_back(this);
}

Slots::Ticket::~Ticket() {
  const std::lock_guard lock(slots_.mutex_);
  slots_.queue_.remove(this);
  slots_.changed_.notify_all();
}

bool Slots::Ticket::wait(const std::stop_token& stop) {
  std::unique_lock lock(slots_.mutex_);
  slots_.changed_.wait(lock, stop, [&] {
    const auto ahead = std::distance(slots_.queue_.begin(), std::ranges::find(slots_.queue_, this));
    return std::cmp_less(ahead, slots_.count_);
  });
  return !stop.stop_requested();
}

}  // namespace wheelmill::run
