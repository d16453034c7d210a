// `wheelmill exec`: runs any build command with the compile cache, without a workflow.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>

#include "app/builds/build_report.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/options/remote_options.hpp"
#include "cli/terminal/build_ending.hpp"
#include "cli/terminal/build_progress.hpp"
#include "cli/terminal/output.hpp"
#include "compile/hasher.hpp"

namespace wheelmill::cli {
namespace {

struct ExecArguments : app::BuildArguments {
  Strings command;
  bool quiet = false;
  std::string report;
};

// Forwards signals to the command, and returns its exit status.
Result<int> run_forwarding_signals(const wheelmill::Command& command, const BlockedSignals& signals,
                                   BuildProgress progress) {
  std::signal(SIGCHLD, SIG_DFL);  // If SIGCHLD were ignored, the child's exit status would be lost.
  const int child = TRY(spawn(command));
  for (;;) {
    const auto received = signals.wait(0.5);
    if (received.si_signo == SIGTSTP) {
      progress.hide();
      raise(SIGSTOP);
    }
    if (received.si_signo != SIGCHLD) progress.update();
    // The terminal sends its signals to the command too, so those are not forwarded.
    if (BlockedSignals::asks_to_end(received) && received.si_code != SI_KERNEL)
      kill(child, received.si_signo);
    siginfo_t ending{};
    if (waitid(P_PID, child, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid != 0)
      return wait_for(child);
  }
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
  const bool shows_progress = !arguments.quiet && is_interactive(STDERR_FILENO);
  const BlockedSignals signals(shows_progress);
  const auto warn = [](const std::string& text) {
    print_to_stderr(fmt::format("wheelmill: warning: {}\n", text));
  };
  auto cache = TRY(app::BuildCache::open(arguments, directory.path(), warn));
  const auto& sharing = cache.settings();
  // The command may itself be a compiler, and this process has no hook to catch that. So the command goes
  // through the launcher, which runs any other program unchanged.
  words.insert(words.begin(), {sharing.launcher, "compile", *program});
  report::BuildReport report{.program = file_name(*program),
                             .directory = current_directory().value_or(""),
                             .started_ms = compile::now_ns() / 1'000'000};
  report.status = TRY(run_forwarding_signals({words, cache.build_environment()}, signals,
                                             BuildProgress(cache, shows_progress)));
  const auto build = finish_build(cache, signals);
  if (!arguments.quiet) print_to_stderr(build.summary());
  const bool wants_report = shows_progress || (!arguments.quiet && !arguments.compile_on.empty());
  if (!arguments.report.empty() || (wants_report && !build.records.empty())) {
    report.ended_ms = compile::now_ns() / 1'000'000;
    const auto saved = app::save_build_report(report, build, arguments.report);
    if (!saved) warn("the report was not saved: " + saved.error().message);
    if (saved && !arguments.quiet) print_to_stderr(fmt::format("  Report: {}\n", *saved));
  }
  // A build may ignore a failed compile, as when it probes for a feature. A failed verification must still
  // fail the command.
  const bool found_difference = std::ranges::any_of(build.records, &compile::Record::failed_verification);
  return report.status == 0 && found_difference ? exit_failure : report.status;
}

}  // namespace

Command exec_command() {
  const auto a = std::make_shared<ExecArguments>();
  auto options = build_options_for(*a);
  options.insert(options.begin(),
                 {"command", "COMMAND...", "The build command; put -- before it", &a->command, true});
  options.push_back(compile_on_option(a->compile_on));
  options.push_back({"--report", "FILE", "Write an HTML report of the build to this file", &a->report});
  options.push_back(
      {"-q,--quiet", "", "Do not print the progress line and the summary of compiles", &a->quiet});
  return {
      .name = "exec",
      .description = "Run any build command with the compile cache, without a workflow",
      .options = std::move(options),
      .examples = {{"Build a wheel with the compile cache", "-- pip wheel --no-build-isolation ."},
                   {"Share the compiled files with other machines",
                    "--remote s3://my-bucket/kernels -- pip wheel ."},
                   {"Compile the kernels on the nodes of a Slurm partition",
                    "--compile-on slurm:build -- pip wheel ."}},
      .run = [a] { return exec_build(*a); },
      .usage_hint = "put -- before the command to run",
  };
}

}  // namespace wheelmill::cli
