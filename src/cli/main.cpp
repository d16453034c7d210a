// wheelmill: reads the command line and runs the command that it names.
#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/command.hpp"

namespace wheelmill::cli {
namespace {

void declare(CLI::App& parent, const Command& command, const Command*& chosen) {
  CLI::App* app = parent.add_subcommand(command.name, command.description);
  for (const auto& option : command.options) {
    CLI::Option* added = nullptr;
    if (auto* const* flag = std::get_if<bool*>(&option.target)) {
      added = app->add_flag(option.names, **flag, option.help);
    } else if (auto* const* text = std::get_if<std::string*>(&option.target)) {
      added = app->add_option(option.names, **text, option.help)
                  ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    } else {
      added = app->add_option(option.names, *std::get<Strings*>(option.target), option.help)
                  ->allow_extra_args(!option.names.starts_with('-'));
    }
    added->option_text(option.value_name)->required(option.required);
  }
  for (const auto& subcommand : command.subcommands) declare(*app, subcommand, chosen);
  if (command.run) {
    app->callback([&] { chosen = &command; });
  } else {
    app->require_subcommand(1);
  }
}

int run(int count, char** arguments) {
  const std::vector<Command> commands{
      init_command(),  matrix_command(), check_command(),  plan_command(),      run_command(),
      runs_command(),  logs_command(),   report_command(), artifacts_command(), rerun_command(),
      shell_command(), eval_command(),   exec_command(),   wheel_command(),     release_command(),
      index_command(), serve_command(),  cache_command(),  doctor_command()};
  CLI::App app(
      "Runs GitHub Actions workflows on this machine, and shares compiled kernels across their matrices.",
      "wheelmill");
  app.set_version_flag("--version", "wheelmill " WHEELMILL_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);
  const Command* chosen = nullptr;
  for (const auto& command : commands) declare(app, command, chosen);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    print_to_stderr(render({error.what(), app.get_subcommand("exec")->parsed()
                                              ? "put -- before the command to run"
                                              : "--help lists the commands, and each command's options"}));
    return exit_cannot_start;
  }
  if (chosen == nullptr) {
    print_to_stderr(app.help());
    return exit_cannot_start;
  }

  const auto status = chosen->run();
  if (!status) print_to_stderr(render(status.error()));
  return status.value_or(exit_cannot_start);
}

}  // namespace
}  // namespace wheelmill::cli

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): only when memory runs out.
  std::signal(SIGPIPE, SIG_IGN);
  return wheelmill::cli::run(count, arguments);
}
