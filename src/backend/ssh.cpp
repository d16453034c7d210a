#include "backend/ssh.hpp"

#include <array>
#include <mutex>

#include "agent/isolation/place.hpp"
#include "base/files.hpp"
#include "compile/sha256.hpp"

namespace wheelmill::backend {
namespace {

constexpr int ssh_failure = 255;
constexpr size_t most_chatter = size_t{1} << 20;

// The login shell may be any, so this is one line with no single quote, backslash or exclamation mark. All
// that comes from the user arrives on standard input. The engine sends nothing until it is asked, as `head`
// reads ahead.
constexpr std::string_view remote_script =
    R"sh(set -e; say() { echo; echo "wheelmill: $*"; }; say $(uname -sm); read -r d; read -r path; read -r version; )sh"
    R"sh(d=${d:-${WHEELMILL_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/wheelmill}}; p=$d/programs/$version; )sh"
    R"sh(test -x "$p/wheelmill-agent" || { mkdir -p "$p"; for name in libwheelmill-hook.so wheelmill-agent; do )sh"
    R"sh(say send $name; read -r size; head -c $size > "$p/.$$"; test $(wc -c < "$p/.$$") = $size; )sh"
    R"sh(chmod 755 "$p/.$$"; ln "$p/.$$" "$p/$name" 2> /dev/null || test -x "$p/$name"; rm "$p/.$$"; done; }; )sh"
    R"sh(PATH=$path${path:+:}$PATH; say ready "$d"; exec "$p/wheelmill-agent" outer)sh";

// The next of the script's lines. The user's start-up files may print others.
Result<std::string> hear_script(int output) {
  constexpr std::string_view sign = "wheelmill: ";
  std::string line;
  std::array<char, 1> next{};
  for (size_t count = 0; count < most_chatter && TRY(read_some(output, next)) == 1; ++count) {
    if (next[0] != '\n') {
      line += next[0];
    } else if (line.starts_with(sign)) {
      return line.substr(sign.size());
    } else {
      line.clear();
    }
  }
  return std::unexpected(Error{});  // ssh has said why.
}

// An agent for another system lies in a folder such as linux-aarch64, beside this machine's.
Result<std::string> programs_for(const std::string& system, const std::string& own_folder) {
  const auto words = split_words(system);
  const bool is_ours =
      words.size() == 2 && words[0] == "Linux" && agent::runner_arch(words[1]) == agent::runner_arch();
  auto folder = is_ours
                    ? own_folder
                    : join_path(own_folder, to_lower(replace_all(replace_all(system, " ", "-"), "/", "-")));
  if (is_file(folder + "/wheelmill-agent")) return folder;
  return fail("there is no agent for {}", system)
      .help("it would lie in {}; docs/ssh.md says how to build one", folder);
}

// Names the programs by their contents, so that releases live side by side on a host.
Result<std::string> version_of(const std::string& folder) {
  static std::mutex mutex;
  static StringMap known;
  const std::lock_guard lock(mutex);
  if (!known.contains(folder)) {
    compile::Sha256 hash;
    for (const auto name : {agent::hook_name, std::string_view("wheelmill-agent")})
      hash.add(TRY(read_file(join_path(folder, name))));
    known[folder] = hash.hex().substr(0, 16);
  }
  return known[folder];
}

class SshTransport final : public Transport {
 public:
  explicit SshTransport(SshSettings settings) : settings_(std::move(settings)) {}

  Result<Command> command(const std::string& agent_program) override {
    own_programs_ = parent_path(agent_program);
    // The first value of an option wins, so the runner's come first.
    Strings arguments = settings_.options;
    arguments.insert(arguments.begin(), "ssh");
    arguments.insert(
        arguments.end(),
        {"-T", "-a", "-x", "-oBatchMode=yes", "-oClearAllForwardings=yes", "-oRemoteCommand=none",
         "-oLogLevel=ERROR", fmt::format("-oConnectTimeout={}", settings_.patience_seconds),
         "-oServerAliveCountMax=3",
         fmt::format("-oServerAliveInterval={}", std::max(settings_.patience_seconds / 4, 1)), "--",
         settings_.host, fmt::format("sh -c '{}'", remote_script)});
    return Command{std::move(arguments)};
  }

  Result<> prepare(int input, int output, agent::JobSpec& spec) override {
    const auto programs = TRY(programs_for(TRY(hear_script(output)), own_programs_));
    TRY(write_all(input, fmt::format("{}\n{}\n{}\n", settings_.folder, join(settings_.path, ":"),
                                     TRY(version_of(programs)))));
    auto said = TRY(hear_script(output));
    for (; said.starts_with("send "); said = TRY(hear_script(output))) {
      const auto program = TRY(read_file(join_path(programs, file_name(said.substr(5)))));
      best_effort(write_all(input, fmt::format("{}\n{}", program.size(), program)));
    }
    // These name folders of this machine.
    spec.mounts.clear();
    spec.hidden.clear();
    spec.cache_folder = said.substr(said.find(' ') + 1);
    spec.patience_seconds = settings_.patience_seconds;
    return {};
  }

  std::string complaint(const Departure& departure) const override {
    if (departure.status != ssh_failure || !departure.machine.empty()) return departure.complaint;
    return fmt::format("cannot reach {0}: {1}\nhelp: `ssh {0}` must work without a question", settings_.host,
                       trim(departure.complaint));
  }

  std::optional<Loss> loss(const Departure& departure) const override {
    if (departure.machine.empty() || departure.status < 128) return std::nullopt;
    return Loss{fmt::format("the connection to {} was lost", settings_.host)};
  }

 private:
  SshSettings settings_;
  std::string own_programs_;
};

}  // namespace

std::unique_ptr<Transport> ssh_transport(const SshSettings& settings) {
  return std::make_unique<SshTransport>(settings);
}

}  // namespace wheelmill::backend
