// `wheelmill completions`: prints a tab completion script. The script is generated from the commands'
// options, so it cannot get out of date.
#include <algorithm>
#include <array>
#include <memory>

#include "base/suggestions.hpp"
#include "cli/program.hpp"
#include "cli/terminal/output.hpp"

namespace wheelmill::cli {
namespace {

enum class Completion { nothing, files, directories, workflows };

// The name of the option's value, such as FILE, decides what to complete.
Completion completion_for(const Option& option) {
  if (option.names == "workflow") return Completion::workflows;
  if (option.value_name == "DIRECTORY") return Completion::directories;
  const auto names_it = [&](const char* word) { return option.value_name.starts_with(word); };
  const bool is_path =
      std::ranges::any_of(std::array{"FILE", "PATH", "WHEEL", "SOURCE", "PYTHON", "COMMAND"}, names_it);
  return is_path ? Completion::files : Completion::nothing;
}

// Includes the options that the parser adds: --help, and --version for the program itself.
std::vector<Option> completed_options(const std::string& path, const Command& command) {
  auto options = command.options;
  options.push_back({"-h,--help", "", "Print the help"});
  if (path.empty()) options.push_back({"--version", "", "Print the version"});
  return options;
}

std::string single_quoted(std::string_view text) { return "'" + replace_all(text, "'", R"('\'')") + "'"; }

std::string quoted_paths(const Command& program, std::string_view separator) {
  Strings paths;
  for (const auto& [path, command] : all_commands(program)) {
    if (!path.empty()) paths.push_back(single_quoted(path));
  }
  return join(paths, separator);
}

std::string bash_completion(const Option& option) {
  if (!option.choices.empty()) return "words=" + single_quoted(join(option.choices, " "));
  switch (completion_for(option)) {
    case Completion::files: return "paths=default";
    case Completion::directories: return "paths=dirnames";
    case Completion::workflows: return "paths=default words=$(command ls .github/workflows 2>/dev/null)";
    default: return ":";
  }
}

std::string bash_completions(const Command& program) {
  std::string values;
  std::string commands;
  for (const auto& [path, command] : all_commands(program)) {
    Strings names;
    Strings subcommands;
    for (const auto& subcommand : command->subcommands) subcommands.push_back(subcommand.name);
    auto bare = bash_completion({.choices = subcommands});
    for (const auto& option : completed_options(path, *command)) {
      if (option.is_positional() && bare == ":") bare = bash_completion(option);
      for (const auto& name : option.spellings()) {
        names.push_back(name);
        if (!option.is_flag())
          values += fmt::format("    '{} {}') {} ;;\n", path, name, bash_completion(option));
      }
    }
    commands += fmt::format("      '{}') if [[ $current == -* ]]; then words='{}'; else {}; fi ;;\n", path,
                            join(names, " "), bare);
  }
  return fmt::format(R"sh(# bash's completions for wheelmill.
_wheelmill() {{
  local current=$2 previous=$3 command='' words='' paths='' word i
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${{command:+$command }}${{COMP_WORDS[i]}} in
      {}) command=${{command:+$command }}${{COMP_WORDS[i]}} ;;
      *' --') compopt -o bashdefault -o default; return ;;
    esac
  done
  # bash treats the = in --format=json as a separate word.
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  case "$command $previous" in
{}    *) case $command in
{}    esac ;;
  esac
  if [[ $paths ]]; then compopt -o "$paths"; fi
  # compgen is not used, because it would run shell expansions in file names.
  for word in $words; do
    if [[ $word == "$current"* && $word != *[^[:alnum:]_.:-]* ]]; then COMPREPLY+=("$word"); fi
  done
}}
complete -F _wheelmill wheelmill
)sh",
                     quoted_paths(program, " | "), values, commands);
}

std::string zsh_value(const Option& option) {
  const auto start = fmt::format(":{}:", option.value_name);
  if (!option.choices.empty()) return fmt::format("{}({})", start, join(option.choices, " "));
  switch (completion_for(option)) {
    case Completion::files: return start + "_files";
    case Completion::directories: return start + "_files -/";
    case Completion::workflows: return start + "_wheelmill-workflows";
    default: return start + " ";
  }
}

std::string zsh_function(const std::string& path, const Command& command) {
  const auto function = path.empty() ? "_wheelmill" : "_wheelmill_" + replace_all(path, " ", "_");
  std::string specs;
  const auto add = [&](const std::string& spec) { specs += " \\\n    " + single_quoted(spec); };
  for (const auto& option : completed_options(path, command)) {
    const auto* repeated = std::holds_alternative<Strings*>(option.target) ? "*" : "";
    const auto help = replace_all(replace_all(option.help, "[", "\\["), "]", "\\]");
    if (option.is_positional()) add(repeated + zsh_value(option));
    for (const auto& name : option.spellings()) {
      add(option.is_flag() ? fmt::format("{}[{}]", name, help)
                           : fmt::format("{}{}{}[{}]{}", repeated, name, name.size() > 2 ? "=" : "+", help,
                                         zsh_value(option)));
    }
  }
  if (command.subcommands.empty()) return fmt::format("{}() {{\n  _arguments -S{}\n}}\n\n", function, specs);

  std::string listed;
  for (const auto& subcommand : command.subcommands)
    listed += "\n    " + single_quoted(subcommand.name + ":" + subcommand.description);
  return fmt::format(R"sh({0}() {{
  local context state state_descr line
  local -A opt_args
  local -a subcommands=({1}
  )
  _arguments{2} ':command:->command' '*::argument:->rest' && return
  case $state in
    command) _describe command subcommands ;;
    rest) (( $+functions[{0}_$line[1]] )) && {0}_$line[1] ;;
  esac
}}

)sh",
                     function, listed, specs);
}

std::string zsh_completions(const Command& program) {
  std::string text = R"sh(#compdef wheelmill

_wheelmill-workflows() {
  local -a names=(.github/workflows/*(N:t))
  compadd -a names || _files
}

)sh";
  for (const auto& [path, command] : all_commands(program)) text += zsh_function(path, *command);
  return text + R"sh(# This file is either loaded from fpath during a completion, or sourced.
if [[ $funcstack[1] == _wheelmill && $zsh_eval_context[-1] != file ]]; then _wheelmill "$@"; else compdef _wheelmill wheelmill; fi
)sh";
}

std::string fish_completion(const Option& option) {
  if (!option.choices.empty()) return " -f -a " + single_quoted(join(option.choices, " "));
  switch (completion_for(option)) {
    case Completion::files: return " -F";
    case Completion::directories: return " -f -a '(__fish_complete_directories)'";
    case Completion::workflows: return " -F -a '(command ls .github/workflows 2>/dev/null)'";
    default: return " -f";
  }
}

std::string fish_completions(const Command& program) {
  auto text = fmt::format(R"sh(# fish's completions for wheelmill.
function __wheelmill_in
    set -l path
    for word in (commandline -opc)[2..-1]
        contains -- (string join -- ' ' $path $word) {}; and set -a path $word
    end
    test "$path" = "$argv"
end

complete -c wheelmill -f
)sh",
                          quoted_paths(program, " "));
  for (const auto& [path, command] : all_commands(program)) {
    const auto start = fmt::format("complete -c wheelmill -n '__wheelmill_in {}'", path);
    for (const auto& subcommand : command->subcommands)
      text += fmt::format("{} -a {} -d {}\n", start, subcommand.name, single_quoted(subcommand.description));
    for (const auto& option : completed_options(path, *command)) {
      text += start;
      for (const auto& name : option.spellings())
        text += name.size() > 2 ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (!option.is_flag()) text += (option.is_positional() ? "" : " -r") + fish_completion(option);
      text += option.is_positional() ? "\n" : " -d " + single_quoted(option.help) + "\n";
    }
  }
  return text;
}

}  // namespace

Command completions_command() {
  const auto shell = std::make_shared<std::string>();
  const Strings shells{"bash", "zsh", "fish"};
  return {
      .name = "completions",
      .description = "Print the tab completion script for a shell",
      .options = {{"shell", "SHELL", "bash, zsh or fish", shell.get(), true, shells}},
      .examples = {{"Install for bash; this needs the bash-completion package", "bash >> ~/.bash_completion"},
                   {"Load into the current fish session", "fish | source"}},
      .run = [shell, shells]() -> Result<int> {
        if (std::ranges::count(shells, *shell) == 0) {
          return fail("there are no completions for {}", quote(*shell))
              .help("{}", offer_choices(*shell, shells, "shells"));
        }
        TRY(print((*shell == "bash"  ? bash_completions
                   : *shell == "zsh" ? zsh_completions
                                     : fish_completions)(root_command())));
        return exit_success;
      },
  };
}

}  // namespace wheelmill::cli
