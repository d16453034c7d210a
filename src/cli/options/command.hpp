// Describes a command as plain data: its options, its examples and the function that runs it.
//
// The parser, --help, the man page and the shell completions all use this description, and no command depends
// on the parser's library.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::cli {

enum ExitStatus : int { exit_success = 0, exit_failure = 1, exit_cannot_start = 2, exit_interrupted = 130 };

struct Option {
  std::string names;  // "-j,--job", or a bare word for a positional argument.
  std::string value_name;
  std::string help;
  std::variant<bool*, std::string*, Strings*> target;
  bool required = false;
  Strings choices;  // The values that tab completion offers.

  bool is_positional() const { return !names.starts_with('-'); }
  bool is_flag() const { return std::holds_alternative<bool*>(target); }
  // For example, "-j" and "--job". Empty for a positional argument.
  Strings spellings() const;
};

// Shown by --help and in the man page. A test checks that every command has an example, and that it parses.
struct Example {
  std::string purpose;
  std::string arguments;  // What the user types after the command's name.
};

struct Command {
  std::string name;
  std::string description;
  std::vector<Option> options;
  std::vector<Example> examples;
  // Returns the exit status. An error is printed, and gives `exit_cannot_start`. The function must own the
  // variables that the options point to.
  std::function<Result<int>()> run;
  std::vector<Command> subcommands;
  std::string usage_hint;  // Shown after invalid arguments, instead of the general hint about --help.
};

// The program and all commands below it, each with its full name, such as "wheel audit".
std::vector<std::pair<std::string, const Command*>> all_commands(const Command& program);

struct ExampleLine {
  std::string purpose;
  std::string line;  // Starts with "wheelmill".
};

// The command's examples, as whole command lines. `path` is the command's name with its parents, such as
// "wheel audit". A command without examples of its own gets the first example of each subcommand.
std::vector<ExampleLine> examples_of(const std::string& path, const Command& command);

}  // namespace wheelmill::cli
