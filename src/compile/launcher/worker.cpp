#include "compile/launcher/worker.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <thread>

#include "compile/admission/out_of_memory.hpp"
#include "compile/child.hpp"
#include "compile/hasher.hpp"
#include "compile/storage/cache.hpp"

namespace wheelmill::compile {
namespace {

// The preprocessor, and its output for a dozen architectures.
constexpr uint64_t light_work_bytes = gigabyte / 5;

// Each job and each `exec` has a log in a directory of its own, though sandboxes give them all one path.
uint64_t build_number(const std::string& log) {
  const auto directory = file_identity(parent_path(log)).value_or(FileIdentity{});
  return directory.inode ^ (directory.device << 40);
}

}  // namespace

Worker::Worker(const Settings& settings, std::string source, Presence& presence)
    : settings_(settings),
      presence_(presence),
      ledger_{settings.ledger, settings.options.cpus, settings.options.memory_bytes,
              build_number(settings.log)},
      source_(std::move(source)) {}

void Worker::reserve(bool is_short) {
  if (!reservation_) claim({.bytes = light_work_bytes, .is_short = is_short});
}

Result<Captured> Worker::run(const Command& command, const Task& task) {
  Demand demand{task.threads, expected_peak(settings_.objects, source_, task), true, task.is_short};
  for (int attempt = 1;; ++attempt) {
    claim(demand);
    auto watched = TRY(
        watch_child(command, [&](uint64_t bytes) { return !reservation_ || reservation_->may_use(bytes); }));
    peak_bytes_ = std::max(peak_bytes_, watched.peak_bytes);
    last_run_milliseconds_ = watched.cpu_milliseconds;
    const bool was_killed = !watched.was_stopped && ran_out_of_memory(watched.captured);
    const bool is_cut_short = was_killed || watched.was_stopped;
    // The peak of a run that failed is only a lower bound.
    if ((watched.captured.status == 0 && !is_cut_short) || watched.peak_bytes > demand.bytes)
      learn_peak(settings_.objects, source_, task, watched.peak_bytes);
    if (!is_cut_short) return std::move(watched.captured);
    if (demand.bytes == all_memory) {
      watched.captured.error +=
          fmt::format("wheelmill: error: {} ran out of memory on {} even alone, having reached {}\n",
                      task.tool, source_, format_size(watched.peak_bytes));
      return std::move(watched.captured);
    }

    // Running alone idles the machine, so a run that we stopped in time first tries with more room.
    const bool goes_alone = was_killed || attempt > 1;
    best_effort(
        write_all(STDERR_FILENO,
                  fmt::format("wheelmill: note: {} was {} for memory on {} at {}; it will run again {}\n",
                              task.tool, was_killed ? "killed" : "stopped", source_,
                              format_size(watched.peak_bytes), goes_alone ? "alone" : "when there is room")));
    demand.bytes = goes_alone ? all_memory : 2 * std::max(demand.bytes, watched.peak_bytes);
    demand.can_yield = !goes_alone;
    demand.is_short = false;
    reservation_.reset();
  }
}

std::optional<Lease> Worker::lock_key(const std::string& key, const std::function<void()>& before_waiting) {
  const auto path = lock_path(settings_.objects, key);
  auto at_once = Lease::try_take(path);
  if (!at_once) return std::nullopt;
  if (*at_once) return std::move(*at_once);

  if (before_waiting) before_waiting();
  std::optional<Lease> key_lock;
  wait(Awaited::same_compile, [&] {
    if (auto lease = Lease::take(path)) key_lock.emplace(std::move(*lease));
  });
  return key_lock;
}

void Worker::in_parallel(size_t count, const std::function<void(Worker&, size_t)>& work) {
  if (count == 1) work(*this, 0);
  if (count <= 1) return;
  std::deque<Worker> workers;
  for (size_t i = 0; i < count; ++i)
    workers.emplace_back(settings_, source_, presence_).turn_ = Reservation::Turn::begun_call;
  if (reservation_) workers[0].reservation_.emplace(std::move(*reservation_));
  wait(Awaited::turn, [&] {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      threads.emplace_back([&, i] {
        presence_.add_working_threads(1);
        work(workers[i], i);
        presence_.add_working_threads(-1);
        workers[i].reservation_.reset();
      });
    }
  });
  for (const auto& worker : workers) peak_bytes_ = std::max(peak_bytes_, worker.peak_bytes_);
}

void Worker::claim(Demand demand) {
  if (reservation_ && reservation_->resize(demand)) return;
  wait(Awaited::turn, [&] {
    auto reservation = Reservation::take(ledger_, demand, turn_, [&](Admission admission) {
      presence_.note_wait(admission == Admission::wait_for_cpu ? Awaited::cpu : Awaited::memory);
    });
    if (reservation) reservation_.emplace(std::move(*reservation));
  });
  turn_ = Reservation::Turn::begun_call;
}

void Worker::wait(Awaited awaited, const std::function<void()>& waiting) {
  reservation_.reset();
  malloc_trim(0);
  presence_.note_wait(awaited);
  presence_.add_working_threads(-1);
  waiting();
  presence_.add_working_threads(1);
}

}  // namespace wheelmill::compile
