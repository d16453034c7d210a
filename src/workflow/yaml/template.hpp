// A Template is a value in a workflow that may contain `${{ }}` expressions. It is parsed once at load time,
// so that syntax errors appear before any job starts. It is evaluated later, when its contexts are known.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "expr/evaluate.hpp"
#include "expr/syntax.hpp"
#include "expr/value.hpp"

namespace wheelmill::workflow {

struct Shape;

// Maps a byte offset in an expression to a position in the file.
struct Mark {
  size_t offset = 0;
  Span span;
};

// One `${{ }}` in a scalar, or a whole `if` that is written without `${{ }}`. If the expression has a syntax
// error, `tree` is a context node with an empty name.
struct Embedded {
  expr::Node tree;
  std::string source;  // The expression's text. Offsets in `tree` refer to it.
  // One mark for the start of `source`, and one after each line break, fold or escape.
  std::vector<Mark> marks;
  // The byte range in the scalar's text that the expression's result replaces.
  size_t offset = 0;
  size_t length = 0;
};

enum class Form { absent, literal, expression, sequence, mapping };

struct Entry;

// A key that the file omits is represented by an absent Template. All functions below accept one.
struct Template {
  Form form = Form::absent;
  bool is_valid = true;  // False if the value has an error. Parts of the value may then be missing.
  Span span;
  Span key_span;  // The position of the key, if this is a value in a mapping.
  std::shared_ptr<const std::string> file;
  const Shape* shape = nullptr;  // The schema that the evaluated value must match.

  std::string text;                   // A scalar's text as written: "3.10" even though the number is 3.1.
  json::Value literal;                // Form::literal.
  std::vector<Embedded> expressions;  // Form::expression.
  std::vector<Template> items;        // Form::sequence.
  std::vector<Entry> entries;         // Form::mapping.

  explicit operator bool() const { return form != Form::absent; }
  // Returns the value of a literal key in this mapping, or an absent Template if there is no such key.
  const Template& operator[](std::string_view key) const;
};

// One key and value of a mapping. If the key is `${{ insert }}`, `inserts` is true and the value's own
// entries are merged into the mapping.
struct Entry {
  Template key;
  Template value;
  bool inserts = false;
};

using Pairs = std::vector<std::pair<std::string, std::string>>;

// Evaluates the template and validates the result against the key's schema, converting it to a string where
// the key requires one. For example, a `container` is always a string or an object with known keys. Errors
// include the file and span.
Result<json::Value> evaluate(const Template& source, const expr::Scope& scope);
// Returns an empty string for an absent template.
Result<std::string> evaluate_text(const Template& source, const expr::Scope& scope);
Result<bool> evaluate_boolean(const Template& source, const expr::Scope& scope, bool when_absent = false);
// Returns nullopt for an absent template.
Result<std::optional<double>> evaluate_number(const Template& source, const expr::Scope& scope);
// Evaluates a mapping such as `env`, `with`, `outputs` or `defaults.run`. The pairs keep the file's order.
Result<Pairs> evaluate_pairs(const Template& source, const expr::Scope& scope);
// Evaluates an `if`. A condition that is absent or calls no status function also requires success().
Result<bool> evaluate_condition(const Template& source, const expr::Scope& scope);

// These return true if any expression in the template uses the context (such as "needs") or calls the
// function (such as "hashFiles").
bool uses_context(const Template& source, std::string_view name);
bool uses_function(const Template& source, std::string_view name);
bool uses_status_function(const Template& source);
bool has_expression(const Template& source);

// Returns the position in the file of one node of an expression.
Span span_of(const Embedded& expression, const expr::Node& node);
// Adds the template's file and span to an error: `return error_at(step.run, fail("..."));`
Failure error_at(const Template& source, Failure failure);

}  // namespace wheelmill::workflow
