// Parses a `run` script into a flat list of commands, for sh, bash and PowerShell. The parser is approximate
// and never fails. Rules only need to see what a script installs, sets and moves, and whether a command
// always runs.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::check {

enum class Dialect { bash, sh, powershell, python, other };

// In an argument, each `${{ }}` is replaced by expression_mark, the expression's index, and padding up to the
// original length.
inline constexpr char expression_mark = '\x01';
inline constexpr char expression_padding = '\x02';
// Replaces a `$` that is escaped or in single quotes, and so does not start a variable.
inline constexpr char plain_dollar = '\x03';

struct Argument {
  std::string text;  // Quotes are removed. Variables and `$( )` are not expanded.
  // The argument's byte range in the script.
  size_t offset = 0;
  size_t length = 0;
};

struct Assignment {
  std::string name;
  Argument value;  // The offset and length cover the whole assignment.
  bool is_exported = false;
};

// The operator between two commands: none, `|`, `&&` or `||`.
enum class Link { none, pipe, if_success, if_failure };

struct ScriptCommand {
  std::vector<Assignment> assignments;  // Those before the program name or after `export`.
  // The first is the program. Prefixes such as `sudo` and `env` are removed.
  std::vector<Argument> arguments;
  Strings outputs;  // The files that output is redirected to.
  Link before = Link::none;
  Link after = Link::none;
  int block = 0;  // Identifies the enclosing branch, loop or function. 0 is the top level.
  size_t offset = 0;
  size_t length = 0;

  // Returns the program's name in lower case, without its directory.
  std::string program() const;
  bool has(std::string_view argument) const;
};

struct Script {
  Dialect dialect = Dialect::other;
  std::string_view text;                // The script as written.
  std::vector<ScriptCommand> commands;  // Empty unless the dialect is sh, bash or PowerShell.
  std::span<const workflow::Embedded> expressions;

  bool is_posix() const { return dialect == Dialect::bash || dialect == Dialect::sh; }
  template <class Part>
  std::string_view written(const Part& part) const {
    return text.substr(part.offset, part.length);
  }
  // Returns true if the first character of `part` is inside a `${{ }}`. `part` must be a view into `text`.
  bool is_in_expression(std::string_view part) const;
  // Returns the members of a context, such as "env", that are read by expressions that start in `part`.
  // `part` must be a view into `text`.
  std::vector<std::string_view> members_read_in(std::string_view part, std::string_view context) const;
};

// The result points into `source`.
Script parse_script(const workflow::Template& source, Dialect dialect);

bool is_name_character(char character);
// Returns the variable name at the start of the text, or an empty string.
std::string_view name_at(std::string_view text);
// Returns true if the text contains the name as a whole word.
bool mentions(std::string_view text, std::string_view name);
// Returns true if the text contains any of the space-separated `parts`.
bool contains_any(std::string_view text, std::string_view parts);
// Returns true if the text equals any of the space-separated `words`.
bool is_any_of(std::string_view text, std::string_view words);

// Returns the offset just past the bracket that closes the one at `start`, skipping quotes and nested
// brackets. Returns the text's size if the bracket is never closed.
size_t past_brackets(std::string_view text, size_t start);

}  // namespace wheelmill::check
