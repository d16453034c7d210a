#include "backend/ssh.hpp"

#include <algorithm>
#include <mutex>

#include "agent/isolation/place.hpp"
#include "backend/agent_upload.hpp"
#include "base/files.hpp"

namespace wheelmill::backend {
namespace {

constexpr int ssh_failure = 255;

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
    return ssh_command(settings_, fmt::format("sh -c '{}'", upload_script(DefaultDirectory::cache)));
  }

  std::string first_wait() const override { return "the SSH connection to " + settings_.host; }

  Result<> prepare(int input, int output, agent::JobSpec& spec) override {
    adapt(spec, TRY(upload_agent(input, output, own_programs_, {settings_.directory, settings_.path})));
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
