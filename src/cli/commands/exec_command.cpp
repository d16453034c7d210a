// `wheelmill exec`: runs any build command with the compile cache, without a workflow.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>

#include "agent/outer/cache_directory.hpp"
#include "app/config/installation.hpp"
#include "app/config/settings.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/options/run_options.hpp"
#include "cli/terminal/output.hpp"
#include "compile/admission/cgroup.hpp"
#include "compile/admission/wait_notice.hpp"
#include "compile/record.hpp"
#include "compile/settings.hpp"

namespace wheelmill::cli {
namespace {

struct ExecArguments {
  Strings command;
  app::CompileFlags compile_flags;
  bool quiet = false;
};

Result<compile::Settings> exec_settings(const ExecArguments& arguments, const std::string& log) {
  const auto settings = TRY(app::load_settings());
  const agent::CacheDirectory cache{settings.cache_directory};
  const auto programs = TRY(app::agent_directory());
  // Inside a wheelmill job, use that job's ledger, so that all compiles on the machine share the same CPU and
  // memory limits.
  const auto outer = compile::read_settings(current_environment());
  const bool is_nested = !outer.ledger.empty();
  auto defaults = outer.options;
  if (!is_nested) defaults.cpus = 0;
  defaults.cache_bytes = settings.object_cache_bytes;
  compile::Settings sharing{
      .hook = programs + "/libwheelmill-hook.so",
      .launcher = programs + "/wheelmill-agent",
      .objects = cache.objects(),
      .ledger = is_nested ? outer.ledger : cache.ledger(),
      .log = log,
      .options = compile::fit_to_machine(TRY(app::parse_compile_flags(arguments.compile_flags, defaults))),
  };
  for (const auto& file : {sharing.hook, sharing.launcher}) {
    if (!is_file(file))
      return fail("{} is missing", file)
          .help("the installation's bin and libexec must be in the same directory");
  }
  if (sharing.hook.find_first_of(" :") != std::string::npos) {
    return fail("{} cannot be preloaded, since its path has a space or a colon", sharing.hook)
        .help("install wheelmill in another directory");
  }
  TRY(make_directories(sharing.objects));
  TRY(make_directories(sharing.ledger));
  return sharing;
}

StringMap exec_environment(const compile::Settings& sharing) {
  auto variables = compile::environment(sharing);
  const auto preloaded = replace_all(environment_value("LD_PRELOAD"), ":", " ");
  for (const auto library : split_words(preloaded)) {
    if (file_name(library) != file_name(sharing.hook)) variables["LD_PRELOAD"] += fmt::format(":{}", library);
  }
  variables.merge(current_environment());
  return variables;
}

// Forwards signals to the command, and returns its exit status. Calls `watch` about twice a second meanwhile.
Result<int> run_forwarding_signals(const wheelmill::Command& command, const std::function<void()>& watch) {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&awaited, number);
  std::signal(SIGCHLD, SIG_DFL);  // If SIGCHLD were ignored, the child's exit status would be lost.
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  const int child = TRY(spawn(command));
  for (;;) {
    siginfo_t received{};
    constexpr timespec half_a_second{0, 500'000'000};
    const int number = sigtimedwait(&awaited, &received, &half_a_second);
    watch();
    // The terminal sends its signals to the command too, so those are not forwarded.
    if (number > 0 && number != SIGCHLD && received.si_code != SI_KERNEL) kill(child, number);
    siginfo_t ending{};
    if (waitid(P_PID, child, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid != 0)
      return wait_for(child);
  }
}

std::string describe_compiles(const std::vector<compile::Record>& records) {
  using compile::Outcome;
  std::map<Outcome, int> counts;
  std::map<std::string, int> uncached;
  std::map<std::string, int> remarks;
  StringMap examples;  // For a remark that asks the user to look at a file, but names none.
  double seconds_saved = 0;
  for (const auto& record : records) {
    ++counts[record.outcome];
    if (record.reads_python && !record.reason.contains(record.source))
      examples.try_emplace(record.reason, record.source);
    if (!record.reason.empty()) ++(record.outcome == Outcome::uncached ? uncached : remarks)[record.reason];
    if (record.outcome != Outcome::uncached && record.compile_milliseconds > record.milliseconds)
      seconds_saved += static_cast<double>(record.compile_milliseconds - record.milliseconds) / 1000;
  }
  auto text = fmt::format("wheelmill: {} compiled, {} reused, {} uncached", counts[Outcome::compiled],
                          counts[Outcome::reused], counts[Outcome::uncached]);
  if (counts[Outcome::failed] > 0) text += fmt::format(", {} failed", counts[Outcome::failed]);
  if (seconds_saved >= 1) text += fmt::format("; {} of CPU time saved", format_duration(seconds_saved));
  text += "\n";
  for (const auto& [remark, count] : remarks) {
    const auto example = examples.contains(remark)
                             ? fmt::format(" ({}{})", examples[remark], count > 1 ? " and others" : "")
                             : "";
    text += fmt::format("  {}{}: {}\n", count_of(count, "file"), example, remark);
  }
  for (const auto& [reason, count] : uncached)
    text += fmt::format("  {} uncached: {}\n", count_of(count, "file"), reason);
  return text;
}

// CLI11 splits arguments such as "[a,b]" into lists, so the command is read from the original command line.
Strings command_as_typed(const Strings& parsed) {
  const auto line = read_file("/proc/self/cmdline").value_or("");
  const auto words = split(line, '\0');
  const auto dashes = std::ranges::find(words, "--");
  const bool begins_there = words.end() - dashes > 2 && dashes[1] == parsed.front();
  return begins_there ? Strings(dashes + 1, words.end() - 1) : parsed;
}

Result<int> exec_build(const ExecArguments& arguments) {
  if (arguments.command.empty()) return fail("there is no command to run");
  auto words = command_as_typed(arguments.command);
  const auto program = find_program(words.front(), environment_value("PATH"));
  if (!program || !is_file(*program)) return fail("there is no program called {}", words.front());
  const auto directory = TRY(TemporaryDirectory::create());
  const auto sharing = TRY(exec_settings(arguments, TRY(real_path(directory.path())) + "/compiles"));
  // The command may itself be a compiler, and this process has no hook to catch that. So the command goes
  // through the launcher, which runs any other program unchanged.
  words.insert(words.begin(), {sharing.launcher, "compile", *program});
  compile::WaitNotice wait_notice;
  const int status = TRY(run_forwarding_signals({words, exec_environment(sharing)}, [&] {
    const auto activity = compile::read_launchers(sharing.log);
    if (const auto notice = wait_notice.observe(activity, std::chrono::steady_clock::now()))
      print_to_stderr(fmt::format("wheelmill: {}\n", *notice));
  }));
  const auto records = compile::parse_records(read_file(sharing.log).value_or(""));
  if (!arguments.quiet) print_to_stderr(describe_compiles(records));
  // A build may ignore a failed compile, as when it probes for a feature. A failed verification must still
  // fail the command.
  const bool found_difference = std::ranges::any_of(records, &compile::Record::failed_verification);
  return status == 0 && found_difference ? exit_failure : status;
}

}  // namespace

Command exec_command() {
  const auto a = std::make_shared<ExecArguments>();
  auto options = compile_flag_options(a->compile_flags);
  options.insert(options.begin(),
                 {"command", "COMMAND...", "The build command; put -- before it", &a->command, true});
  options.push_back({"-q,--quiet", "", "Do not print the summary of compiles", &a->quiet});
  return {
      .name = "exec",
      .description = "Run any build command with the compile cache, without a workflow",
      .options = std::move(options),
      .examples = {{"Build a wheel with the compile cache", "-- pip wheel --no-build-isolation ."}},
      .run = [a] { return exec_build(*a); },
      .usage_hint = "put -- before the command to run",
  };
}

}  // namespace wheelmill::cli
