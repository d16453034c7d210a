// Evaluates a parsed `${{ }}` expression by GitHub's rules. The evaluator does no I/O: the caller supplies
// contexts, job status and file hashing in a Scope, so `run`, `plan` and `check` can all use it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "expr/value.hpp"

namespace wheelmill::expr {

// The results of success(), failure() and cancelled(). After a skipped job, all three are false.
struct Status {
  bool success = true;
  bool failure = false;
  bool cancelled = false;
};

// Everything that an expression can read. A context that is not set evaluates to null.
struct Scope {
  Object contexts;
  Status status;
  // Implements hashFiles(), and receives the arguments as text. If it is unset, hashFiles() is an error.
  std::function<Result<std::string>(const Strings& patterns)> hash_files;
  // The memory limit, in bytes, for the values that one expression creates. As on GitHub, a character counts
  // as two bytes.
  size_t max_memory = size_t{10} << 20;
};

// An error's span covers the node that failed. Spans have the same form as in errors from `parse`.
Result<Value> evaluate(const Node& node, const Scope& scope);

}  // namespace wheelmill::expr
