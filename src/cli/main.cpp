// The entry point of wheelmill: parses the command line and runs the command. Only this file includes the
// CLI11 parser, which is slow to compile.
#include <CLI/CLI.hpp>
#include <csignal>

#include "base/suggestions.hpp"
#include "cli/program.hpp"
#include "cli/terminal/output.hpp"

namespace wheelmill::cli {
namespace {

// CLI11's footer is not used for the examples, because CLI11 would wrap their lines.
std::string examples_text(const std::string& path, const Command& command) {
  std::string text = "Examples:\n";
  for (const auto& example : examples_of(path, command))
    text += fmt::format("  # {}\n  {}\n", example.purpose, example.line);
  return text;
}

// The innermost command that the arguments name. It is set even if the other arguments are invalid.
struct Chosen {
  const Command* command = nullptr;
  std::string path;
};

std::string help_text(const CLI::App& parser, const Chosen& chosen) {
  return fmt::format("{}\n\n{}", trim(parser.help()), examples_text(chosen.path, *chosen.command));
}

// Suggests a command or option for an argument that the parser did not recognise.
std::string usage_help(const Command& command, const Strings& unused_arguments) {
  Strings known;
  for (const auto& subcommand : command.subcommands) known.push_back(subcommand.name);
  for (const auto& option : command.options) {
    if (!option.is_positional()) known.push_back(option.spellings().back());
  }
  for (const auto& stray : unused_arguments) {
    if (const auto* meant = closest(stray.substr(0, stray.find('=')), known))
      return fmt::format("did you mean {}?", quote(*meant));
  }
  return command.usage_hint.empty() ? "--help lists the commands, and each command's options"
                                    : command.usage_hint;
}

void declare(CLI::App* parser, const std::string& path, const Command& command, Chosen& chosen) {
  parser->preparse_callback([&, path](size_t /*left*/) { chosen = {&command, path}; });
  for (const auto& option : command.options) {
    CLI::Option* added = nullptr;
    if (auto* const* flag = std::get_if<bool*>(&option.target)) {
      added = parser->add_flag(option.names, **flag, option.help);
    } else if (auto* const* text = std::get_if<std::string*>(&option.target)) {
      added = parser->add_option(option.names, **text, option.help)
                  ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    } else {
      added = parser->add_option(option.names, *std::get<Strings*>(option.target), option.help)
                  ->allow_extra_args(option.is_positional());
    }
    added->option_text(option.value_name)->required(option.required);
  }
  for (const auto& subcommand : command.subcommands) {
    declare(parser->add_subcommand(subcommand.name, subcommand.description),
            path.empty() ? subcommand.name : path + " " + subcommand.name, subcommand, chosen);
  }
  if (!command.run) parser->require_subcommand(path.empty() ? 0 : 1, 1);
}

int run(int count, char** arguments) {
  const auto& program = root_command();
  CLI::App parser(program.description, program.name);
  parser.set_version_flag("--version", fmt::format("wheelmill {}", program_version()));
  parser.get_formatter()->column_width(34);
  Chosen chosen{&program};
  declare(&parser, "", program, chosen);

  try {
    parser.parse(count, arguments);
  } catch (const CLI::CallForHelp&) {
    return print(help_text(parser, chosen)) ? exit_success : exit_cannot_start;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return parser.exit(error);
    print_to_stderr(render({error.what(), usage_help(*chosen.command, parser.remaining(true))}));
    return exit_cannot_start;
  }
  if (!chosen.command->run) {
    print_to_stderr(help_text(parser, chosen));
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
