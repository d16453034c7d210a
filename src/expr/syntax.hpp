// Parses the text between `${{` and `}}` into a tree. Each node keeps its position, so that errors can point
// at it. Contexts and functions are checked while parsing, because GitHub rejects a file that uses one where
// it is not available.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/value.hpp"

namespace wheelmill::expr {

// GitHub's limits on one expression.
inline constexpr size_t max_length = 21000;
inline constexpr int max_depth = 50;

enum class Operation {
  literal,   // Uses `value`.
  context,   // Uses `name`.
  call,      // Uses `name`. The operands are the arguments.
  index,     // `a[b]` or `a.b`. In the second form, b is a literal.
  wildcard,  // `a.*` or `a[*]`. Has one operand.
  logical_not,
  logical_and,  // Has two or more operands.
  logical_or,   // Has two or more operands.
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
};

struct Node {
  Operation operation = Operation::literal;
  Value value;
  std::string name;  // Spelled as in GitHub's docs, even if the text uses another case.
  std::vector<Node> operands;
  // The byte range of the node and its operands in the expression's text.
  size_t offset = 0;
  size_t length = 0;
};

// The contexts and functions that an expression may use. They depend on the key that holds the expression.
struct Allowed {
  Strings contexts;
  bool status_functions = false;  // success, failure, cancelled and always.
  bool status_of_jobs = false;    // success() and failure() accept the ids of needed jobs.
  bool hash_files = false;
};

// Allows every context and function that GitHub has.
Allowed allow_everything();

// Empty text parses as null. An error's span treats the text as one line, so its column is the byte offset
// plus 1.
Result<Node> parse(std::string_view text, const Allowed& allowed);

// Spell `name` as GitHub's docs do, for example "needs" or "hashFiles".
bool uses_context(const Node& node, std::string_view name);
bool uses_function(const Node& node, std::string_view name);
bool uses_status_function(const Node& node);

}  // namespace wheelmill::expr
