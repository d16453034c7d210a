// The text between `${{` and `}}`, parsed into a tree.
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
  literal,   // `value`.
  context,   // `name`.
  call,      // `name`, with the operands as arguments.
  index,     // `a[b]`, and `a.b` with a literal for b.
  wildcard,  // `a.*` and `a[*]`; one operand.
  logical_not,
  logical_and,  // Two operands or more.
  logical_or,   // Likewise.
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
  std::string name;  // In the documented spelling, whatever the case in the text.
  std::vector<Node> operands;
  // The bytes of the text that the node and its operands cover.
  size_t offset = 0;
  size_t length = 0;
};

// What an expression may name. It depends on the key that holds the expression.
struct Allowed {
  Strings contexts;
  bool status_functions = false;  // success, failure, cancelled and always.
  bool status_of_jobs = false;    // success and failure take the ids of needed jobs.
  bool hash_files = false;
};

// Every context and function that GitHub has.
Allowed allow_everything();

// An empty text is null. An error's span treats the text as one line: its column is a byte offset plus 1.
Result<Node> parse(std::string_view text, const Allowed& allowed);

// Names are in the documented spelling: "needs", "hashFiles".
bool uses_context(const Node& node, std::string_view name);
bool uses_function(const Node& node, std::string_view name);
bool uses_status_function(const Node& node);

}  // namespace wheelmill::expr
