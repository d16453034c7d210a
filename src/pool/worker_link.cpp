#include "pool/worker_link.hpp"

#include "base/slow_wait.hpp"
#include "compile/heartbeat.hpp"
#include "compile/workers/message_stream.hpp"

namespace wheelmill::pool {
namespace {

Failure interrupted() { return fail("the worker was lost").as(Error::Kind::interrupted); }

// Slurm itself needs minutes to notice a dead node, and never reports a job that it has suspended.
int silence_seconds(const backend::Offer& offer) { return offer.ssh.connection_timeout_seconds; }

// Ends a channel at both ends, without waiting for the worker.
void cancel(agent::Channel& channel) {
  channel.stop();
  channel.close(interrupted());
}

}  // namespace

WorkerLink::WorkerLink(const backend::Offer& offer, const Strings& excluded_machines)
    : offer_(offer), session_(offer, {.excluded_nodes = excluded_machines, .brings_agent = true}) {}

Result<> WorkerLink::open(const std::string& agent_program, const std::string& cache_directory,
                          const backend::Listener& listener, const std::stop_token& stop) {
  auto spec =
      backend::spec_for(offer_, {.purpose = agent::Purpose::worker, .cache_directory = cache_directory});
  spec.isolation = agent::Isolation::none;
  spec.scratch_directory.clear();
  spec.connection_timeout_seconds = silence_seconds(offer_);
  return session_.open(agent_program, std::move(spec), listener, stop);
}

agent::Channel WorkerLink::request(const compile::WorkerRequest& request) {
  return session_.client().open(agent::WorkerCall{codec::encode(request)});
}

void WorkerLink::watch(const std::stop_token& stop) {
  auto pulses = request(compile::SendPulses{});
  const std::stop_callback on_stop(stop, [&] { cancel(pulses); });
  // Beats are counted instead of reading a clock, so that a suspension of this process is not taken for
  // silence.
  std::atomic<int> silent_beats = 0;
  const auto timer = compile::repeat_every(1, [&] {
    if (++silent_beats <= silence_seconds(offer_) || was_silent_.exchange(true)) return;
    session_.abandon();
    cancel(pulses);
  });
  while (pulses.receive()) silent_beats = 0;
}

Result<> WorkerLink::install(const compile::ToolFiles& tool, const GetPacked& get_packed,
                             const std::stop_token& stop) {
  const std::lock_guard lock(tools_mutex_);
  if (tools_.contains(tool)) return {};
  auto channel = request(compile::InstallTool{tool});
  const std::stop_callback on_stop(stop, [&] { cancel(channel); });
  auto worker = compile::MessageStream::over_channel(channel);
  if (worker.receive()) {
    const auto packed = get_packed();
    if (!packed || !worker.send(*packed)) return interrupted();
  }
  const auto refusal = channel.result();
  if (!refusal || stop.stop_requested()) return interrupted();
  if (!refusal->empty()) return fail("it cannot run the job's {}: {}", tool.front().first, *refusal);
  tools_.insert(tool);
  return {};
}

Result<compile::PoolMessage> WorkerLink::run(const compile::RemoteTask& task, std::string inputs,
                                             const std::function<bool()>& is_wanted,
                                             const std::stop_token& stop) {
  auto channel = request(task);
  const std::stop_callback on_stop(stop, [&] { cancel(channel); });
  auto worker = compile::MessageStream::over_channel(channel);
  if (!worker.send(std::exchange(inputs, {}))) return interrupted();
  while (auto message = worker.receive_value<compile::PoolMessage>()) {
    if (message->kind != compile::PoolMessage::Kind::still_running) return *std::move(message);
    if (!is_wanted()) break;
  }
  return interrupted();
}

void WorkerLink::close() {
  constexpr double patience_seconds = 10;
  const auto timer = tell_if_slow([&] { session_.abandon(); }, patience_seconds);
  error_output_ = session_.close();
}

std::string WorkerLink::why_lost() const {
  if (was_silent_) return fmt::format("it did not respond for {} seconds", silence_seconds(offer_));
  if (const auto loss = session_.loss()) return loss->reason;
  const auto lines = split_lines(trim(error_output_));
  return lines.empty() ? "its agent ended" : std::string(lines.front());
}

}  // namespace wheelmill::pool
