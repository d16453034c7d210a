// A `run` script as a list of commands. This is a rough reading of sh and PowerShell that never fails: enough
// to see what is installed, set and moved, and whether it always happens.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::check {

enum class Dialect { bash, sh, powershell, python, other };

// In an argument, a `${{ }}` is this character, the expression's index, and then padding.
inline constexpr char expression_mark = '\x01';
inline constexpr char expression_padding = '\x02';
// A `$` that is in single quotes or escaped.
inline constexpr char plain_dollar = '\x03';

struct Argument {
  std::string text;  // Without its quotes. Variables and `$( )` stay as written.
  // Its bytes in the script.
  size_t offset = 0;
  size_t length = 0;
};

struct Assignment {
  std::string name;
  Argument value;  // Its bytes are those of the whole assignment.
  bool is_exported = false;
};

// What joins a command to the next.
enum class Link { none, pipe, if_success, if_failure };

struct ScriptCommand {
  std::vector<Assignment> assignments;  // Before the arguments, or after `export`.
  std::vector<Argument> arguments;      // Without `sudo`, `env` and the like. The first is the program.
  Strings outputs;                      // The files that it is redirected to.
  Link before = Link::none;
  Link after = Link::none;
  int block = 0;  // Each branch, loop and function has a number of its own; 0 is outside all.
  size_t offset = 0;
  size_t length = 0;

  // In lower case, and without its directory.
  std::string program() const;
  bool has(std::string_view argument) const;
};

struct Script {
  Dialect dialect = Dialect::other;
  std::string_view text;                // As written.
  std::vector<ScriptCommand> commands;  // None unless it is for a shell.
  std::span<const workflow::Embedded> expressions;

  bool is_posix() const { return dialect == Dialect::bash || dialect == Dialect::sh; }
  template <class Part>
  std::string_view written(const Part& part) const {
    return text.substr(part.offset, part.length);
  }
  // These take a view into `text`. Whether the first character of the view lies in a `${{ }}`:
  bool is_in_expression(std::string_view part) const;
  // The members of a context, such as "env", that the expressions which start in the view read.
  std::vector<std::string_view> members_read_in(std::string_view part, std::string_view context) const;
};

// The result points into `source`.
Script parse_script(const workflow::Template& source, Dialect dialect);

bool is_name_character(char character);
// The name of a variable at the start of a text; empty when there is none.
std::string_view name_at(std::string_view text);
// Whether the text has the name as a whole word.
bool mentions(std::string_view text, std::string_view name);
// Whether the text contains one of the parts, which have spaces between them.
bool contains_any(std::string_view text, std::string_view parts);
// Whether the text is one of the words, which have spaces between them.
bool is_any_of(std::string_view text, std::string_view words);

// Where the bracket at `start` is closed, counting quotes and inner brackets; or else the end of the text.
size_t past_brackets(std::string_view text, size_t start);

}  // namespace wheelmill::check
