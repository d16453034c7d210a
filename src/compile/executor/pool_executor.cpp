#include "compile/executor/pool_executor.hpp"

#include "compile/executor/peaks.hpp"
#include "compile/hasher.hpp"
#include "compile/remote/helper_socket.hpp"
#include "compile/workers/message_stream.hpp"
#include "compile/workers/portable_task.hpp"
#include "compile/workers/task_files.hpp"

namespace wheelmill::compile {
namespace {

// How long the first task of the queue looks for a free CPU here, before a worker can have it again.
constexpr double local_attempt_seconds = 0.2;

// Without a measurement, cicc goes first, because ptxas can start only after it. The time of ptxas grows with
// its input, by very roughly a second for each megabyte.
uint64_t guess_milliseconds(const Task& task, uint64_t input_bytes) {
  constexpr uint64_t hour = 3'600'000;
  return task.tool() == "cicc" ? hour : input_bytes / 1000;
}

TaskNeeds needs_of(const Task& task, const std::string& input, const Settings& settings,
                   LocalStorage& notes) {
  const uint64_t input_bytes = file_info(input).value_or(FileInfo{}).size;
  return {.milliseconds = last_duration(notes, task).value_or(guess_milliseconds(task, input_bytes)),
          .input_bytes = input_bytes,
          .memory_bytes = expected_peak(notes, task),
          .is_memory_measured = has_own_peak(notes, task),
          .kind = task.tool() + " " + parent_path(task.source),
          .build = std::to_string(build_number(settings.log))};
}

// Answers the pool until the task has a place. Returns nothing if that place is this machine.
std::optional<PoolMessage> wait_for_worker(MessageStream& pool, const PortableTask& task, CpuSlot& slot) {
  using enum PoolMessage::Kind;
  for (bool is_queued = true;;) {
    std::optional<PoolMessage> message;
    bool has_cpu = false;
    // While a worker has the task, the launcher counts as running.
    slot.wait(is_queued ? WaitReason::worker : WaitReason::nothing, [&] {
      while ((message = pool.receive_value<PoolMessage>()) && message->kind == still_running) {
      }
      has_cpu = message && message->kind == try_here &&
                slot.reserve_spare({.bytes = task.remote.needs.memory_bytes, .can_yield = true},
                                   local_attempt_seconds);
    });
    if (!message || message->kind == run_here || message->kind == failed) return std::nullopt;
    if (message->kind == succeeded) return message;
    is_queued = message->kind == try_here;
    if (is_queued) {
      if (!pool.send_value(has_cpu) || has_cpu) return std::nullopt;
      continue;
    }
    // An empty answer tells the pool that the task stays here.
    const auto packed = (message->kind == send_tool ? pack_tool(task) : pack_inputs(task)).value_or("");
    if (!pool.send(packed) || packed.empty()) return std::nullopt;
  }
}

}  // namespace

Result<TaskResult> PoolExecutor::run(const Task& task, CpuSlot& slot) {
  if (!task.files) return local_.run(task, slot);
  const auto socket = connect_to_helper(settings_.pool);
  if (!socket) return local_.run(task, slot);
  auto pool = stream_over_socket(*socket);

  auto made = make_portable(task, settings_.digest_cache());
  auto portable = made ? *std::move(made) : PortableTask{{.refusal = made.error().message}};
  auto& remote = portable.remote;
  remote.title =
      fmt::format("{} {} {}", task.tool(), task.source, replace_all(task.architecture, "-arch=", ""));
  remote.needs = needs_of(task, task.files->inputs.front(), settings_, notes_);
  auto done = pool.send(pool_protocol) && pool.send_value(remote) ? wait_for_worker(pool, portable, slot)
                                                                  : std::nullopt;
  if (done && write_packed_files(done->outputs, remote.scratch, remote.outputs)) {
    record_peak(notes_, task, done->peak_bytes);
    record_duration(notes_, task, done->cpu_milliseconds);
    return TaskResult{{0, std::move(done->standard_output), std::move(done->standard_error)},
                      done->cpu_milliseconds,
                      done->peak_bytes,
                      true};
  }

  auto result = local_.run(task, slot);
  const bool succeeded = result && result->captured.status == 0;
  if (succeeded) record_duration(notes_, task, result->cpu_milliseconds);
  pool.send_value(LocalOutcome{succeeded, succeeded ? result->peak_bytes : 0});
  return result;
}

}  // namespace wheelmill::compile
