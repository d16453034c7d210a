// nick-fields/retry. It repeats a command until the command succeeds, with a time limit for each attempt.

#include "actions/builtins.hpp"
#include "actions/step.hpp"
#include "base/sleep.hpp"
#include "json/value.hpp"

namespace wheelmill::actions {
namespace {

struct RetryOptions {
  int attempts = 1;
  double seconds = 0;
  double pause = 0;
  Strings shell;
};

Result<double> number_input(const Step& step, std::string_view input) {
  const double amount = json::to_number(step.input(input));
  if (amount >= 0 && amount <= 1e8) return amount;
  return fail(R"(invalid input "{}": got "{}", expected a number)", input, step.input(input));
}

Result<RetryOptions> read_retry_options(const Step& step) {
  const double minutes = TRY(number_input(step, "timeout_minutes"));
  const double seconds = TRY(number_input(step, "timeout_seconds"));
  if ((minutes > 0) == (seconds > 0))
    return fail(R"(set exactly one of "timeout_minutes" and "timeout_seconds")");
  const auto shell = !step.input("shell").empty() ? step.input("shell")
                     : step.place().is_windows()  ? "powershell"
                                                  : "bash";
  const auto words = split_words(shell);
  return RetryOptions{static_cast<int>(TRY(number_input(step, "max_attempts"))), (minutes * 60) + seconds,
                      TRY(number_input(step, "retry_wait_seconds")), Strings(words.begin(), words.end())};
}

// As in Node.js, cmd gets the script between quotes, without any escapes.
agent::Execute shell_call(Strings shell, const std::string& script) {
  if (equal_ignoring_case(shell.front(), "cmd") || equal_ignoring_case(shell.front(), "cmd.exe"))
    return {.arguments = std::move(shell), .unquoted = fmt::format(R"(/d /s /c "{}")", script)};
  shell.insert(shell.end(), {"-c", script});
  return {std::move(shell)};
}

// `status` is empty after a timeout.
bool should_retry(const Step& step, std::optional<int> status) {
  const auto only = parse_integer(step.input("retry_on_exit_code")).value_or(0);
  return step.input("retry_on") != (status ? "timeout" : "error") && (only == 0 || only == status);
}

Result<> run_retry(Step& step) {
  const auto options = TRY(read_retry_options(step));
  auto script = TRY(step.required("command"));
  for (int attempt = 1; attempt <= options.attempts; ++attempt) {
    const auto status = TRY(step.execute(shell_call(options.shell, script), options.seconds));
    step.set_output("total_attempts", std::to_string(attempt));
    step.set_output("exit_code", std::to_string(status.value_or(1)));
    if (status == 0) break;

    const auto problem = fmt::format("attempt {} {}", attempt,
                                     status ? fmt::format("ended with status {}", *status) : "timed out");
    if (attempt == options.attempts || !should_retry(step, status)) {
      step.set_output("exit_error", problem);
      if (!TRY(step.flag("continue_on_error"))) return fail("{}", problem);
      step.warn(problem);
      break;
    }
    TRY(step.flag("warning_on_retry")) ? step.warn(problem) : step.log(problem);
    auto wait = step.waiting_for(
        fmt::format("the pause of {} before the next attempt", format_duration(options.pause)));
    sleep_unless_stopped(options.pause, step.stop());
    wait = {};
    if (const auto between = step.input("on_retry_command"); !between.empty())
      TRY(step.execute(shell_call({step.place().is_windows() ? "cmd" : "sh"}, between), 1e8));
    if (const auto other = step.input("new_command_on_retry"); !other.empty()) script = other;
  }
  return {};
}

}  // namespace

Implementation retry() { return {.run = run_retry, .needs_linux = true, .also_runs_on_windows = true}; }

}  // namespace wheelmill::actions
