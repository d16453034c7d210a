// A command as a table of its options, which keeps the option parser out of the commands' files.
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
  Strings choices;  // What a shell offers for its value.

  bool is_positional() const { return !names.starts_with('-'); }
  bool is_flag() const { return std::holds_alternative<bool*>(target); }
  // "-j" and "--job"; none for a positional argument.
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
  // An error means that it could not start. It owns what the options point to.
  std::function<Result<int>()> run;
  std::vector<Command> subcommands;
  std::string usage_hint;  // The help for a mistake in its arguments, where --help would not explain it.
};

// The program and every command below it, each with its words, as in "wheel audit".
std::vector<std::pair<std::string, const Command*>> all_commands(const Command& program);

struct ExampleLine {
  std::string purpose;
  std::string line;  // Starts with "wheelmill".
};

// The command's examples, as whole command lines. `path` is the command's name with its parents, such as
// "wheel audit". A command without examples of its own gets the first example of each subcommand.
std::vector<ExampleLine> examples_of(const std::string& path, const Command& command);

}  // namespace wheelmill::cli
