// Works out the value of a parsed expression.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "expr/value.hpp"

namespace wheelmill::expr {

// What success(), failure() and cancelled() return. After a skipped job all three are false.
struct Status {
  bool success = true;
  bool failure = false;
  bool cancelled = false;
};

// What an expression sees. A context that is not set reads as null.
struct Scope {
  Object contexts;
  Status status;
  // Gets hashFiles' arguments as text. Without it, a call is an error.
  std::function<Result<std::string>(const Strings& patterns)> hash_files;
  // The most that the values made by one expression may take, counted as GitHub does: two bytes a character.
  size_t max_memory = size_t{10} << 20;
};

// An error's span is that of the node at fault, in the form that `parse` uses.
Result<Value> evaluate(const Node& node, const Scope& scope);

}  // namespace wheelmill::expr
