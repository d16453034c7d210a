// The CPUs and memory that one thread of a launcher has reserved on this machine.
//
// A thread keeps its reservation from one step of a compile to the next, so that it does not queue again. But
// it must release the reservation before it waits for another launcher, or the two could deadlock. This class
// does both, and reports what the thread is waiting for.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "compile/activity.hpp"
#include "compile/admission/ledger.hpp"
#include "compile/settings.hpp"

namespace wheelmill::compile {

// Identifies a job or an `exec` by the directory of its log. The path would not do, because every sandbox
// shows that directory at the same path.
uint64_t build_number(const std::string& log);

class CpuSlot {
 public:
  // Reserves nothing yet. Both arguments must outlive the slot.
  CpuSlot(const Settings& settings, LauncherStatus& status);

  // Returns a slot for a later step of the same compile. It takes over this slot's reservation, if there is
  // one.
  CpuSlot hand_over();

  // Waits until the demand fits. If the ledger cannot be used, the work runs without a reservation.
  void reserve(Demand demand);
  // Like `reserve`, but gives way to the build's other compiles, and returns false after `seconds`.
  bool reserve_spare(Demand demand, double seconds);
  // Reserves enough for light work such as preprocessing, unless the slot already holds a reservation.
  void reserve_for_light_work(bool is_short);
  void release() { reservation_.reset(); }
  // Reports how much memory the work uses now. Returns false if the work must stop to free that memory.
  bool may_use(uint64_t bytes) { return !reservation_ || reservation_->may_use(bytes); }

  // Releases the reservation, and reports what the thread is waiting for while `block` runs.
  void wait(WaitReason reason, const std::function<void()>& block);
  // Calls `work` with each index below `count`, all at the same time. Each call has its own slot.
  void in_parallel(size_t count, const std::function<void(CpuSlot&, size_t)>& work);

 private:
  const Settings& settings_;
  LauncherStatus& status_;
  Ledger ledger_;
  std::optional<Reservation> reservation_;
  Reservation::Turn turn_ = Reservation::Turn::new_call;
};

}  // namespace wheelmill::compile
