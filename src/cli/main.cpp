// wheelmill: reads the command line and runs the command that it names.
#include <CLI/CLI.hpp>
#include <csignal>

#include "base/suggestions.hpp"
#include "cli/examples.hpp"
#include "cli/options/command.hpp"

namespace wheelmill::cli {
namespace {

// Not the parser's footer, which it would wrap.
std::string examples_text(std::string_view path) {
  std::string text = "Examples:\n";
  for (const auto& example : examples_of(path))
    text += fmt::format("  # {}\n  {}\n", example.purpose, example.line());
  return text;
}

// The last command that the arguments name, even if the rest of them is wrong.
struct Chosen {
  const Command* command = nullptr;
  std::string path;
};

std::string help_text(const CLI::App& app, const Chosen& chosen) {
  return fmt::format("{}\n\n{}", trim(app.help()), examples_text(chosen.path));
}

// `strays` are the arguments that nothing took.
std::string usage_help(const Command& command, const Strings& strays) {
  Strings known;
  for (const auto& subcommand : command.subcommands) known.push_back(subcommand.name);
  for (const auto& option : command.options) {
    if (!option.is_positional()) known.push_back(option.spellings().back());
  }
  for (const auto& stray : strays) {
    if (const auto* meant = closest(stray.substr(0, stray.find('=')), known))
      return fmt::format("did you mean {}?", quote(*meant));
  }
  return command.usage_hint.empty() ? "--help lists the commands, and each command's options"
                                    : command.usage_hint;
}

void declare(CLI::App* app, const std::string& path, const Command& command, Chosen& chosen) {
  app->preparse_callback([&, path](size_t /*left*/) { chosen = {&command, path}; });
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
  Chosen chosen{&program};
  declare(&app, "", program, chosen);

  try {
    app.parse(count, arguments);
  } catch (const CLI::CallForHelp&) {
    return print(help_text(app, chosen)) ? exit_success : exit_cannot_start;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    print_to_stderr(render({error.what(), usage_help(*chosen.command, app.remaining(true))}));
    return exit_cannot_start;
  }
  if (!chosen.command->run) {
    print_to_stderr(help_text(app, chosen));
    return exit_cannot_start;
  }
  const auto status = chosen.command->run();
  if (!status) print_to_stderr(render(status.error()));
  return status.value_or(exit_cannot_start);
}

}  // namespace
}  // namespace wheelmill::cli

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): only when memory runs out.
  std::signal(SIGPIPE, SIG_IGN);
  return wheelmill::cli::run(count, arguments);
}
