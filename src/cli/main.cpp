// wheelmill: reads the command line and runs the command that it names.
#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/command.hpp"
#include "cli/examples.hpp"

namespace wheelmill::cli {
namespace {

std::string examples_text(std::string_view path) {
  std::string text = "Examples:";
  for (const auto& example : examples_of(path))
    text += fmt::format("\n  # {}\n  {}", example.purpose, example.line());
  return text;
}

// `chosen` becomes the last command that the arguments name, even if the rest of them is wrong.
void declare(CLI::App* app, const std::string& path, const Command& command, const Command*& chosen) {
  app->footer(examples_text(path));
  app->preparse_callback([&](size_t /*left*/) { chosen = &command; });
  for (const auto& option : command.options) {
    CLI::Option* added = nullptr;
    if (auto* const* flag = std::get_if<bool*>(&option.target)) {
      added = app->add_flag(option.names, **flag, option.help);
    } else if (auto* const* text = std::get_if<std::string*>(&option.target)) {
      added = app->add_option(option.names, **text, option.help)
                  ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    } else {
      added = app->add_option(option.names, *std::get<Strings*>(option.target), option.help)
                  ->allow_extra_args(option.is_positional());
    }
    added->option_text(option.value_name)->required(option.required);
  }
  for (const auto& subcommand : command.subcommands) {
    declare(app->add_subcommand(subcommand.name, subcommand.description),
            path.empty() ? subcommand.name : path + " " + subcommand.name, subcommand, chosen);
  }
  if (!command.run) app->require_subcommand(path.empty() ? 0 : 1, 1);
}

int run(int count, char** arguments) {
  Command program{
      "wheelmill",
      "Runs GitHub Actions workflows on this machine, and shares compiled kernels across their matrices."};
  program.subcommands = {init_command(),
                         matrix_command(),
                         check_command(),
                         plan_command(),
                         run_command(),
                         runs_command(),
                         logs_command(),
                         report_command(),
                         artifacts_command(),
                         rerun_command(),
                         shell_command(),
                         eval_command(),
                         exec_command(),
                         wheel_command(),
                         release_command(),
                         index_command(),
                         serve_command(),
                         cache_command(),
                         doctor_command(),
                         completions_command(program),
                         manual_command(program, WHEELMILL_VERSION)};
  CLI::App app(program.description, program.name);
  app.set_version_flag("--version", "wheelmill " WHEELMILL_VERSION);
  app.get_formatter()->column_width(34);
  const Command* chosen = &program;
  declare(&app, "", program, chosen);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const auto& hint = chosen->usage_hint;
    print_to_stderr(render(
        {error.what(), hint.empty() ? "--help lists the commands, and each command's options" : hint}));
    return exit_cannot_start;
  }
  if (!chosen->run) {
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
