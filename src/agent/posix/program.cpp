#include "agent/posix/program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "agent/inner/execute.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The signals that GitHub sends to cancel a step, and how long it waits after each.
constexpr std::array<std::pair<int, std::chrono::milliseconds>, 3> escalation{
    {{SIGINT, 7500ms}, {SIGTERM, 2500ms}, {SIGKILL, 1h}}};

using Buffer = std::array<char, 65536>;

int milliseconds_until(std::optional<Clock::time_point> deadline) {
  if (!deadline) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now());
  return static_cast<int>(std::max(left, 0ms).count());
}

// Forwards one chunk of output and returns its size. Closes `output` at end of file.
size_t forward(Fd& output, Channel& channel) {
  Buffer buffer;
  const size_t count = read_some(output.get(), buffer).value_or(0);
  if (count == 0) output.close();
  channel.send({buffer.data(), count});
  return count;
}

// Forwards output until the program exits, and returns its exit status.
Result<int> supervise(int process, Fd& output, Channel& channel) {
  const Pipe wake = TRY(make_pipe());
  const auto wake_up = [&] { best_effort(write_all(wake.write.get(), "!")); };
  Result<int> status;
  std::atomic<bool> ended = false;
  std::jthread waiter([&] {
    status = wait_for(process);
    ended = true;
    wake_up();
  });
  const auto stop = channel.stop_token();
  const std::stop_callback on_stop(stop, wake_up);

  size_t signals_sent = 0;
  std::optional<Clock::time_point> next_signal;
  while (!ended) {
    if (stop.stop_requested() && (!next_signal || Clock::now() >= *next_signal)) {
      const auto [signal, grace] = escalation.at(std::min(signals_sent++, escalation.size() - 1));
      kill(-process, signal);
      next_signal = Clock::now() + grace;
    }
    std::array<pollfd, 2> watched{{{output.get(), POLLIN, 0}, {wake.read.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), milliseconds_until(next_signal));
    if (watched[0].revents != 0) forward(output, channel);
    std::array<char, 2> ignored{};
    if (watched[1].revents != 0) best_effort(read_some(wake.read.get(), ignored));
  }
  waiter.join();
  if (signals_sent > 0) kill(-process, SIGKILL);
  return status;
}

// Forwards everything that the program wrote, even if the engine reads slowly. Then forwards any output that
// arrives within `output_grace`.
void drain(Fd output, Channel& channel) {
  int written = 0;
  if (output) ioctl(output.get(), FIONREAD, &written);
  while (output && written > 0) written -= static_cast<int>(forward(output, channel));

  for (const auto deadline = Clock::now() + output_grace; output && Clock::now() < deadline;) {
    pollfd watched{output.get(), POLLIN, 0};
    if (poll(&watched, 1, milliseconds_until(deadline)) > 0) forward(output, channel);
  }
  if (!output) return;
  // Keep reading and discarding output, or a background process would be killed by SIGPIPE.
  std::thread([output = std::move(output)] {
    for (Buffer buffer; read_some(output.get(), buffer).value_or(0) > 0;) {
    }
  }).detach();
}

}  // namespace

Result<int> forward_until_end(int process, Fd output, Channel& channel) {
  const int status = TRY(supervise(process, output, channel));
  drain(std::move(output), channel);
  return status;
}

Result<int> run_program(const Execute& request, Channel& channel) {
  const Fd input = TRY(open_file("/dev/null", O_RDONLY));
  Pipe output = TRY(make_pipe());
  const int process = TRY(spawn({request.arguments, request.environment, request.directory},
                                {input.get(), output.write.get(), output.write.get()}, Session::own));
  output.write.close();
  return forward_until_end(process, std::move(output.read), channel);
}

}  // namespace wheelmill::agent
