#include "compile/admission/cpu_slot.hpp"

#include <atomic>
#include <deque>
#include <thread>

#include "base/files.hpp"
#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

// Enough for the preprocessor, and for its output for a dozen architectures.
constexpr uint64_t light_work_bytes = 200'000'000;

}  // namespace

uint64_t build_number(const std::string& log) {
  const auto directory = file_identity(parent_path(log)).value_or(FileIdentity{});
  return directory.inode ^ (directory.device << 40);
}

CpuSlot::CpuSlot(const Settings& settings, LauncherStatus& status)
    : settings_(settings),
      status_(status),
      ledger_{settings.ledger, settings.options.cpus, settings.options.memory_bytes,
              build_number(settings.log)} {}

CpuSlot CpuSlot::hand_over() {
  CpuSlot next(settings_, status_);
  next.turn_ = Reservation::Turn::begun_call;
  if (reservation_) next.reservation_.emplace(*std::move(reservation_));
  release();
  return next;
}

void CpuSlot::reserve(Demand demand) {
  if (reservation_ && reservation_->resize(demand)) return;
  wait(WaitReason::turn, [&] {
    auto reservation = Reservation::take(ledger_, demand, turn_, [&](Admission admission) {
      status_.note_wait(admission == Admission::wait_for_cpu ? WaitReason::cpu : WaitReason::memory);
    });
    if (reservation) reservation_.emplace(std::move(*reservation));
  });
  turn_ = Reservation::Turn::begun_call;
}

bool CpuSlot::reserve_spare(Demand demand, double seconds) {
  release();
  auto reservation = Reservation::take_spare(ledger_, demand, seconds);
  if (!reservation) return true;
  if (*reservation) reservation_.emplace(**std::move(reservation));
  return reservation_.has_value();
}

void CpuSlot::reserve_for_light_work(bool is_short) {
  if (!reservation_) reserve({.bytes = light_work_bytes, .is_short = is_short});
}

void CpuSlot::wait(WaitReason reason, const std::function<void()>& block) {
  release();
  release_free_memory();
  if (reason == WaitReason::nothing) return block();
  status_.note_wait(reason);
  status_.add_working_threads(-1);
  block();
  status_.add_working_threads(1);
}

void CpuSlot::in_parallel(size_t count, const std::function<void(CpuSlot&, size_t)>& work) {
  if (count == 1) work(*this, 0);
  if (count <= 1) return;
  std::deque<CpuSlot> slots;
  for (size_t i = 0; i < count; ++i)
    slots.emplace_back(settings_, status_).turn_ = Reservation::Turn::begun_call;
  if (reservation_) slots[0].reservation_.emplace(std::move(*reservation_));
  wait(WaitReason::turn, [&] {
    std::atomic<size_t> unfinished = count;
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      threads.emplace_back([&, i] {
        status_.add_working_threads(1);
        work(slots[i], i);
        status_.add_working_threads(-1);
        // The last reservation goes back to this slot, so that the next step need not queue again.
        if (--unfinished == 0 && slots[i].reservation_)
          reservation_.emplace(*std::move(slots[i].reservation_));
        slots[i].release();
      });
    }
  });
}

}  // namespace wheelmill::compile
