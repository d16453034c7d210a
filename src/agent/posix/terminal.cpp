#include "agent/inner/terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "agent/posix/program.hpp"
#include "base/files.hpp"
#include "base/os.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

// The descriptor of the open terminal, or -1. A job has at most one terminal at a time.
std::atomic<int> open_terminal = -1;

// The program's input and output. With a terminal, both pipes are the same device.
struct ProgramPipes {
  Pipe input;
  Pipe output;
};

Result<ProgramPipes> make_terminal() {
  Fd ours(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!ours || !os::grant_terminal(ours) || unlockpt(ours.get()) != 0)
    return fail_errno("open", "a terminal");
  Fd theirs = TRY(open_file(ptsname(ours.get()), O_RDWR | O_NOCTTY));
  const auto duplicate = [](const Fd& fd) { return Fd(fcntl(fd.get(), F_DUPFD_CLOEXEC, 0)); };
  return ProgramPipes{{duplicate(theirs), duplicate(ours)}, {std::move(ours), std::move(theirs)}};
}

}  // namespace

void resize_terminal(const TerminalSize& size) {
  const winsize window{size.rows, size.columns, 0, 0};
  if (const int terminal = open_terminal; terminal >= 0) ioctl(terminal, TIOCSWINSZ, &window);
}

Result<int> interact(const Interact& request, Channel& channel) {
  auto [input, output] =
      request.size ? TRY(make_terminal()) : ProgramPipes{TRY(make_pipe()), TRY(make_pipe())};
  if (request.size) {
    open_terminal = input.write.get();
    resize_terminal(*request.size);
  }
  // Start a new session, so that the shell makes the terminal its controlling terminal.
  const auto process = spawn(
      {request.arguments, request.environment, is_directory(request.directory) ? request.directory : "/"},
      {input.read.get(), output.write.get(), output.write.get()}, Session::own);
  input.read.close();
  output.write.close();
  std::jthread feeder([&channel, feed = std::move(input.write)] {
    while (const auto piece = channel.receive()) best_effort(write_all(feed.get(), *piece));
    open_terminal = -1;
  });
  auto status = process ? forward_until_end(*process, std::move(output.read), channel) : process;
  // The engine responds by ending its input, which ends the feeder thread.
  channel.end();
  return status;
}

}  // namespace wheelmill::agent
