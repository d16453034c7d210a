#include "pool/supply.hpp"

#include <algorithm>
#include <cmath>

namespace wheelmill::pool {

bool Supply::wants_worker(size_t queued, size_t starting, size_t alive, double now) const {
  const auto& offer = runner_.offer;
  const size_t most = offer.backend == backend::Backend::slurm ? offer.jobs_at_once() : 1;
  return !is_given_up() && now >= next_request_ && alive < most &&
         queued > starting * std::max(offer.cpus, 1);
}

void Supply::note_finished_task() {
  failures_ = 0;
  next_request_ = 0;
}

void Supply::note_failure(double now) {
  constexpr double longest_pause = 300;
  next_request_ = now + std::min(std::exp2(failures_++), longest_pause);
}

void Supply::note_unfit(const std::string& machine, double now) {
  unfit_machines_.push_back(machine);
  note_failure(now);
}

bool Supply::is_given_up() const {
  if (runner_.offer.backend == backend::Backend::ssh && !unfit_machines_.empty()) return true;
  return !has_been_usable_ && failures_ >= 2;
}

}  // namespace wheelmill::pool
