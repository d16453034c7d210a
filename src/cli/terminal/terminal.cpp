#include "cli/terminal/terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <thread>

#include "base/process.hpp"

namespace wheelmill::cli {
namespace {

// Keeps the user's terminal in raw mode, so that every key reaches the job's terminal unchanged.
class RawMode {
 public:
  RawMode() {
    tcgetattr(STDIN_FILENO, &usual_);
    auto raw = usual_;
    cfmakeraw(&raw);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  }
  RawMode(const RawMode&) = delete;
  ~RawMode() { tcsetattr(STDIN_FILENO, TCSADRAIN, &usual_); }

 private:
  termios usual_{};
};

std::optional<agent::TerminalSize> size_of_terminal(int screen) {
  winsize window{};
  if (isatty(STDIN_FILENO) != 1 || ioctl(screen, TIOCGWINSZ, &window) != 0) return std::nullopt;
  return agent::TerminalSize{window.ws_row, window.ws_col};
}

}  // namespace

std::optional<std::string> poll_input(size_t most) {
  pollfd watched{STDIN_FILENO, POLLIN, 0};
  if (poll(&watched, 1, 50) <= 0) return std::nullopt;
  std::string text(most, '\0');
  text.resize(read_some(STDIN_FILENO, text).value_or(0));
  return text;
}

Result<int> open_shell(agent::Client& job, const run::FailureContext& context, const std::string& script,
                       int screen, const std::stop_token& stop) {
  // A container image may not have bash.
  const bool has_bash =
      job.execute({{"bash", "-c", ":"}, context.environment, "/"}, [](auto /*output*/) {}, stop).has_value();
  agent::Interact request{has_bash ? Strings{"bash", "--noprofile", "--norc"} : Strings{"sh"},
                          context.environment, context.directory, size_of_terminal(screen)};
  if (!script.empty()) request.arguments.insert(request.arguments.end(), {"-c", script});
  std::optional<RawMode> raw;
  if (request.size) {
    request.environment.insert({{"TERM", environment_value("TERM")}, {"PS1", "(job) \\w\\$ "}});
    raw.emplace();
  }

  auto channel = job.open(request);
  const std::stop_callback on_stop(stop, [&] { channel.stop(); });
  const std::jthread keys([&, size = request.size](const std::stop_token& done) mutable {
    while (!done.stop_requested()) {
      const auto typed = poll_input(4096);
      if (typed == "" && size) channel.stop();  // The user's terminal is gone.
      if (typed && (typed->empty() || !channel.send(*typed))) break;
      if (const auto now = size_of_terminal(screen); size && now && now != size)
        best_effort(job.open(*(size = now)).result());
    }
    channel.end();
  });
  while (const auto piece = channel.receive()) best_effort(write_all(screen, *piece));
  channel.end();
  return static_cast<int>(parse_integer(TRY(channel.result())).value_or(1));
}

}  // namespace wheelmill::cli
