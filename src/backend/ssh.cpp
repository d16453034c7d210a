#include "backend/ssh.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "agent/isolation/place.hpp"
#include "base/files.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::backend {
namespace {

constexpr int ssh_failure = 255;
constexpr size_t max_startup_output = size_t{1} << 20;

// This script must pass through any login shell, so it is one line with no single quote, backslash or
// exclamation mark. All user-supplied values arrive on standard input. The engine sends data only when the
// script asks for it, because `head` may read ahead.
constexpr std::string_view remote_script =
    R"sh(set -e; say() { echo; echo "wheelmill: $*"; }; say $(uname -sm); read -r d; read -r path; read -r version; )sh"
    R"sh(d=${d:-${WHEELMILL_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/wheelmill}}; p=$d/programs/$version; )sh"
    R"sh(test -x "$p/wheelmill-agent" || { mkdir -p "$p"; for name in libwheelmill-hook.so wheelmill-agent; do )sh"
    R"sh(say send $name; read -r size; head -c $size > "$p/.$$"; test $(wc -c < "$p/.$$") = $size; )sh"
    R"sh(chmod 755 "$p/.$$"; ln "$p/.$$" "$p/$name" 2> /dev/null || test -x "$p/$name"; rm "$p/.$$"; done; }; )sh"
    R"sh(PATH=$path${path:+:}$PATH; say ready "$d"; exec "$p/wheelmill-agent" outer)sh";

// Returns the next line that the script printed. Skips any output of the user's shell startup files.
Result<std::string> read_script_line(int output) {
  constexpr std::string_view sign = "wheelmill: ";
  std::string line;
  std::array<char, 1> next{};
  for (size_t count = 0; count < max_startup_output && TRY(read_some(output, next)) == 1; ++count) {
    if (next[0] != '\n') {
      line += next[0];
    } else if (line.starts_with(sign)) {
      return line.substr(sign.size());
    } else {
      line.clear();
    }
  }
  return std::unexpected(Error{.kind = Error::Kind::unexplained});  // The cause is in ssh's error output.
}

// Returns the directory of the agent for `system`. Agents for other systems are in subdirectories such as
// linux-aarch64.
Result<std::string> programs_for(const std::string& system, const std::string& own_directory) {
  const auto words = split_words(system);
  const bool is_ours =
      words.size() == 2 && words[0] == "Linux" && agent::runner_arch(words[1]) == agent::runner_arch();
  auto directory =
      is_ours ? own_directory
              : join_path(own_directory, to_lower(replace_all(replace_all(system, " ", "-"), "/", "-")));
  if (is_file(directory + "/wheelmill-agent")) return directory;
  return fail("there is no agent for {}", system)
      .help("expected it in {}; docs/guides/install.md and docs/guides/windows.md explain how to build it",
            directory);
}

// A missing hook reads as empty, because only Linux has one.
Result<std::string> read_program(const std::string& file) {
  return file_name(file) == agent::hook_name && !is_file(file) ? "" : read_file(file);
}

// Returns a hash of the programs' contents, so that several releases can be installed on one host.
Result<std::string> version_of(const Strings& files) {
  static std::mutex mutex;
  static std::map<Strings, std::string> known;
  const std::lock_guard lock(mutex);
  if (!known.contains(files)) {
    hash::Sha256 hash;
    for (const auto& file : files) hash.add(TRY(read_program(file)));
    known[files] = hash.hex().substr(0, 16);
  }
  return known[files];
}

Command ssh_command(const SshSettings& settings, const std::string& remote) {
  // ssh uses the first value that it gets for an option, so the runner's options come first.
  Strings arguments = settings.options;
  arguments.insert(arguments.begin(), "ssh");
  arguments.insert(
      arguments.end(),
      {"-T", "-a", "-x", "-oBatchMode=yes", "-oClearAllForwardings=yes", "-oRemoteCommand=none",
       "-oLogLevel=ERROR", fmt::format("-oConnectTimeout={}", settings.connection_timeout_seconds),
       "-oServerAliveCountMax=3",
       fmt::format("-oServerAliveInterval={}", std::max(settings.connection_timeout_seconds / 4, 1)), "--",
       settings.host, remote});
  return {std::move(arguments)};
}

class SshTransport : public Transport {
 public:
  explicit SshTransport(SshSettings settings) : settings_(std::move(settings)) {}

  Result<Command> command(const std::string& agent_program) override {
    own_programs_ = parent_path(agent_program);
    return ssh_command(settings_, fmt::format("sh -c '{}'", remote_script));
  }

  std::string first_wait() const override { return "the SSH connection to " + settings_.host; }

  Result<> prepare(int input, int output, agent::JobSpec& spec) override {
    const auto programs = TRY(programs_for(TRY(read_script_line(output)), own_programs_));
    TRY(write_all(input, fmt::format("{}\n{}\n{}\n", settings_.directory, join(settings_.path, ":"),
                                     TRY(version_of({join_path(programs, agent::hook_name),
                                                     programs + "/wheelmill-agent"})))));
    auto text = TRY(read_script_line(output));
    for (; text.starts_with("send "); text = TRY(read_script_line(output))) {
      const auto program = TRY(read_program(join_path(programs, file_name(text.substr(5)))));
      best_effort(write_all(input, fmt::format("{}\n{}", program.size(), program)));
    }
    adapt(spec, text.substr(text.find(' ') + 1));
    return {};
  }

  std::string error_output(const CommandExit& command_exit) const override {
    // cmd and PowerShell print these words for an unknown command, if their language is English.
    if (!settings_.is_windows && command_exit.error_output.contains("not recognize"))
      return fmt::format(
          "{} has no sh\nhelp: if the host runs Windows, set system = \"windows\" for its runner",
          settings_.host);
    if (command_exit.status != ssh_failure || !command_exit.machine.empty()) return command_exit.error_output;
    return fmt::format("cannot reach {0}: {1}\nhelp: `ssh {0}` must work without any prompt", settings_.host,
                       trim(command_exit.error_output));
  }

  std::optional<Loss> loss(const CommandExit& command_exit) const override {
    if (command_exit.machine.empty() || command_exit.status < 128) return std::nullopt;
    return Loss{fmt::format("the connection to {} was lost", settings_.host)};
  }

 protected:
  void adapt(agent::JobSpec& spec, std::string cache_directory) const {
    // These paths refer to the local machine, not to the host.
    spec.mounts.clear();
    spec.hidden.clear();
    spec.cache_directory = std::move(cache_directory);
    spec.connection_timeout_seconds = settings_.connection_timeout_seconds;
  }

  SshSettings settings_;

 private:
  std::string own_programs_;
};

// The login shell may be cmd or PowerShell, and no script works in both. So the agent is uploaded first, over
// separate connections, to the scp that comes with the Windows sshd.
class WindowsSshTransport final : public SshTransport {
 public:
  using SshTransport::SshTransport;

  Result<Command> command(const std::string& agent_program) override {
    const auto file = TRY(agent::find_windows_agent(parent_path(agent_program)));
    const auto name = fmt::format("agent-{}.exe", TRY(version_of({file})));
    const auto remote = R"(.\.wheelmill\)" + name;

    static std::mutex mutex;
    static std::vector<SshSettings> served;
    const std::lock_guard lock(mutex);
    if (std::ranges::count(served, settings_) == 0) {
      const int status = TRY(capture(ssh_command(settings_, remote + " ready"))).status;
      // If ssh could not connect, continue: the job's own connection will report the error.
      if (status != 0 && status != ssh_failure) TRY(send(name, TRY(read_file(file))));
      if (status != ssh_failure) served.push_back(settings_);
    }
    return ssh_command(settings_, remote + " outer");
  }

  Result<> prepare(int /*input*/, int output, agent::JobSpec& spec) override {
    TRY(read_script_line(output));
    adapt(spec, settings_.directory);
    return {};
  }

 private:
  // Speaks scp's protocol: enter the directory, send the file and its terminator, and leave the directory.
  Result<> send(const std::string& name, const std::string& program) const {
    const auto records =
        fmt::format("D0755 0 .wheelmill\nC0755 {} {}\n{}{}E\n", program.size(), name, program, '\0');
    const auto sent = TRY(capture(ssh_command(settings_, "scp -r -t ."), records));
    if (sent.status == 0) return {};
    auto text = sent.error + sent.output;
    std::erase_if(text, [](char c) { return c == '\0' || c == '\1' || c == '\2'; });
    return fail("cannot copy the agent to {}: {}", settings_.host, trim(text));
  }
};

}  // namespace

std::unique_ptr<Transport> ssh_transport(const SshSettings& settings) {
  if (settings.is_windows) return std::make_unique<WindowsSshTransport>(settings);
  return std::make_unique<SshTransport>(settings);
}

}  // namespace wheelmill::backend
