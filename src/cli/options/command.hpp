// A command as a table of its options, which keeps the option parser out of the commands' files.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "json/value.hpp"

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

struct Command {
  std::string name;
  std::string description;
  std::vector<Option> options;
  // An error means that it could not start. It owns what the options point to.
  std::function<Result<int>()> run;
  std::vector<Command> subcommands;
  std::string usage_hint;  // The help for a mistake in its arguments, where --help would not explain it.
};

// The program and every command below it, each with its words, as in "wheel audit".
std::vector<std::pair<std::string, const Command*>> all_commands(const Command& program);

// One file each.
Command artifacts_command();
Command cache_command();
Command check_command();
Command doctor_command();
Command eval_command();
Command exec_command();
Command index_command();
Command init_command();
Command logs_command();
Command matrix_command();
Command plan_command();
Command release_command();
Command report_command();
Command rerun_command();
Command run_command();
Command runs_command();
Command serve_command();
Command shell_command();
Command wheel_command();
// These describe the program, which must outlive them.
Command completions_command(const Command& program);
Command manual_command(const Command& program, std::string_view version);

// A reader that has gone, as `head` does, is no error.
Result<> print(std::string_view text);
Result<> print_json(const json::Value& document);
void print_to_stderr(std::string_view text);

}  // namespace wheelmill::cli
