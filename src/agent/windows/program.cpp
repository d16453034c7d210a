// Supervises a job's process on Windows.
#include <array>
#include <thread>

#include "agent/inner/execute.hpp"
#include "agent/inner/terminal.hpp"
#include "agent/windows/processes.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

using Clock = std::chrono::steady_clock;

// How long GitHub waits after its first signal. A new process group ignores Ctrl-C, so Ctrl-Break is sent.
constexpr std::chrono::milliseconds wait_after_break(7500);
constexpr DWORD pipe_size = 65536;

DWORD milliseconds_until(std::optional<Clock::time_point> deadline) {
  if (!deadline) return INFINITE;
  return std::max<int64_t>(std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now()).count(), 0);
}

// A pipe that always has an overlapped read pending. It is a named pipe, because anonymous pipes do not
// support overlapped reads.
class OutputPipe {
 public:
  // Returns the write end, for the program.
  Result<win32::Handle> open() {
    const auto name = win32::wide(R"(\\.\pipe\wheelmill-)" + random_name());
    pipe_ = win32::own(CreateNamedPipeW(
        name.c_str(), PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_REJECT_REMOTE_CLIENTS, 1, 0, pipe_size, 0, nullptr));
    auto theirs = win32::own(CreateFileW(name.c_str(), GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, nullptr,
                                         OPEN_EXISTING, 0, nullptr));
    if (!pipe_ || !theirs) return win32::fail_last("make", "a pipe");
    return theirs;
  }

  bool is_open() const { return pipe_ != nullptr; }
  HANDLE read_event() const { return read_event_.get(); }

  void start_reading() {
    read_ = {.hEvent = read_event_.get()};
    if (::ReadFile(pipe_.get(), buffer_.data(), pipe_size, nullptr, &read_) == 0 &&
        GetLastError() != ERROR_IO_PENDING)
      close();
  }

  // Waits for the pending read, passes its bytes to `take` and starts the next read. Returns the number of
  // bytes.
  size_t pass_on(const auto& take) {
    DWORD count = 0;
    if (GetOverlappedResult(pipe_.get(), &read_, &count, TRUE) == 0) {
      close();
    } else {
      take(std::string_view(buffer_.data(), count));
      start_reading();
    }
    return count;
  }

 private:
  void close() {
    pipe_.reset();
    ResetEvent(read_event_.get());
  }

  win32::Handle pipe_;
  win32::Handle read_event_{CreateEventW(nullptr, TRUE, FALSE, nullptr)};
  OVERLAPPED read_{};
  std::array<char, pipe_size> buffer_{};
};

// Forwards output until the tree's first process exits.
void supervise(const ProcessTree& tree, OutputPipe& output, Channel& channel) {
  const win32::Handle stopped(CreateEventW(nullptr, FALSE, FALSE, nullptr));
  const std::stop_callback on_stop(channel.stop_token(), [&] { SetEvent(stopped.get()); });
  const std::array watched{tree.first.get(), stopped.get(), output.read_event()};
  std::optional<Clock::time_point> last_moment;
  while (!last_moment || Clock::now() < *last_moment) {
    const DWORD which =
        WaitForMultipleObjects(watched.size(), watched.data(), FALSE, milliseconds_until(last_moment));
    if (which == WAIT_OBJECT_0 + 1) {
      const bool is_warned = GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, tree.group) != 0;
      last_moment = is_warned ? Clock::now() + wait_after_break : Clock::now();
    } else if (which == WAIT_OBJECT_0 + 2) {
      output.pass_on([&](std::string_view piece) { channel.send(piece); });
    } else {
      break;
    }
  }
  if (last_moment) TerminateJobObject(tree.all.get(), 1);
  WaitForSingleObject(tree.first.get(), INFINITE);
}

// Forwards everything that the program wrote, even if the engine reads slowly. Then forwards any output that
// arrives within `output_grace`.
void drain(std::unique_ptr<OutputPipe> output, Channel& channel) {
  const auto deadline = Clock::now() + output_grace;
  size_t sent = 0;
  while (output->is_open() && (sent < size_t{2} * pipe_size || Clock::now() < deadline) &&
         WaitForSingleObject(output->read_event(), milliseconds_until(deadline)) == WAIT_OBJECT_0) {
    sent += output->pass_on([&](std::string_view piece) { channel.send(piece); });
  }
  if (!output->is_open()) return;
  // Keep reading and discarding output, or a background process would block on the full pipe.
  std::thread([output = std::move(output)] {
    while (output->is_open()) output->pass_on([](std::string_view /*piece*/) {});
  }).detach();
}

}  // namespace

Result<int> run_program(const Execute& request, Channel& channel) {
  auto output = std::make_unique<OutputPipe>();
  auto theirs = TRY(output->open());
  const auto tree = TRY(start_tree(request, theirs.get()));
  theirs.reset();
  output->start_reading();
  supervise(tree, *output, channel);
  drain(std::move(output), channel);
  DWORD status = 1;
  GetExitCodeProcess(tree.first.get(), &status);
  return static_cast<int>(status);
}

Result<int> interact(const Interact& /*request*/, Channel& /*channel*/) {
  return fail("`wheelmill shell` does not support Windows jobs");
}

void resize_terminal(const TerminalSize& /*size*/) {}

}  // namespace wheelmill::agent
