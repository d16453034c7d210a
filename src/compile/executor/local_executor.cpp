#include "compile/executor/local_executor.hpp"

#include <unistd.h>

#include <algorithm>

#include "compile/admission/out_of_memory.hpp"
#include "compile/child.hpp"
#include "compile/executor/peaks.hpp"

namespace wheelmill::compile {

Result<TaskResult> LocalExecutor::run(const Task& task, CpuSlot& slot) {
  // The tool would report a missing input as a compile error, and that would fail the build.
  if (task.files && !std::ranges::all_of(task.files->inputs, is_file))
    return fail("an input file of {} is missing", task.tool());
  auto result = TRY(run_until_it_fits(task, slot));
  if (task.files && result.captured.status == 0 && !std::ranges::all_of(task.files->outputs, is_file))
    return fail("{} did not write all of its output files", task.tool());
  return result;
}

Result<TaskResult> LocalExecutor::run_until_it_fits(const Task& task, CpuSlot& slot) {
  Demand demand{.cpus = task.threads,
                .bytes = expected_peak(peaks_, task),
                .can_yield = true,
                .is_short = task.is_short};
  uint64_t peak_bytes = 0;
  for (int attempt = 1;; ++attempt) {
    slot.reserve(demand);
    auto watched = TRY(watch_child(task.command, [&](uint64_t bytes) {
      return !options_.stop.stop_requested() && slot.may_use(bytes);
    }));
    if (options_.stop.stop_requested()) return fail("the task was cancelled").as(Error::Kind::interrupted);
    peak_bytes = std::max(peak_bytes, watched.peak_bytes);
    const bool was_killed = !watched.was_stopped && ran_out_of_memory(watched.captured);
    const bool lacked_memory = was_killed || watched.was_stopped;
    // The peak of a failed run is only a lower bound, so it is recorded only if it exceeds the estimate.
    if ((watched.captured.status == 0 && !lacked_memory) || watched.peak_bytes > demand.bytes)
      record_peak(peaks_, task, watched.peak_bytes);

    const bool ran_alone = demand.bytes == all_memory;
    if (lacked_memory && ran_alone) {
      watched.captured.error += fmt::format(
          "wheelmill: error: {} ran out of memory on {} even when it ran alone; it had reached {}\n",
          task.tool(), task.source, format_size(watched.peak_bytes));
    }
    if (!lacked_memory || ran_alone)
      return TaskResult{std::move(watched.captured), watched.cpu_milliseconds, peak_bytes};

    // A task that runs alone leaves the other CPUs idle. So if the launcher stopped the task before the
    // kernel had to, it first tries again with twice the memory.
    const bool will_run_alone = was_killed || attempt > 1;
    if (options_.prints_notes)
      best_effort(write_all(
          STDERR_FILENO,
          fmt::format("wheelmill: note: {} was {} for lack of memory on {} at {}; it will run again {}\n",
                      task.tool(), was_killed ? "killed" : "stopped", task.source,
                      format_size(watched.peak_bytes),
                      will_run_alone ? "alone" : "when more memory is free")));
    demand.bytes = will_run_alone ? all_memory : 2 * std::max(demand.bytes, watched.peak_bytes);
    demand.can_yield = !will_run_alone;
    demand.is_short = false;
    slot.release();
  }
}

}  // namespace wheelmill::compile
