// A part of a workflow that may hold `${{ }}`: parsed once at load, evaluated when its contexts are known.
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

// Ties a byte of an expression to its place in the file.
struct Mark {
  size_t offset = 0;
  Span span;
};

// One `${{ }}` in a scalar, or the whole of an `if` that has none. In an invalid file, the tree of one that
// could not be parsed is a context without a name.
struct Embedded {
  expr::Node tree;
  std::string source;  // What the tree's offsets count in.
  // Where `source` starts, and where it goes on after each line break, fold or escape.
  std::vector<Mark> marks;
  // The bytes of the scalar's text that it replaces.
  size_t offset = 0;
  size_t length = 0;
};

enum class Form { absent, literal, expression, sequence, mapping };

struct Entry;

// A key that the file leaves out is an absent template, which the functions below accept.
struct Template {
  Form form = Form::absent;
  bool is_whole = true;  // False when it has an error, for which parts of it may have been dropped.
  Span span;
  Span key_span;  // Of the key whose value this is, if any.
  std::shared_ptr<const std::string> file;
  const Shape* shape = nullptr;  // What the value must look like.

  std::string text;                   // A scalar as written, so "3.10" where the number is 3.1.
  json::Value literal;                // Form::literal.
  std::vector<Embedded> expressions;  // Form::expression.
  std::vector<Template> items;        // Form::sequence.
  std::vector<Entry> entries;         // Form::mapping.

  explicit operator bool() const { return form != Form::absent; }
  // The value of a key that is written out in this mapping; absent when there is none.
  const Template& operator[](std::string_view key) const;
};

// The key `${{ insert }}` stands for all the entries of its value.
struct Entry {
  Template key;
  Template value;
  bool inserts = false;
};

using Pairs = std::vector<std::pair<std::string, std::string>>;

// What expressions give is checked against what GitHub allows at that key, and becomes text where the key
// wants text. So a `container` is a string or an object with known keys. Errors carry the file and span.
Result<json::Value> evaluate(const Template& source, const expr::Scope& scope);
// Empty when absent.
Result<std::string> evaluate_text(const Template& source, const expr::Scope& scope);
Result<bool> evaluate_boolean(const Template& source, const expr::Scope& scope, bool when_absent = false);
// Nothing when absent.
Result<std::optional<double>> evaluate_number(const Template& source, const expr::Scope& scope);
// For `env`, `with`, `outputs` and `defaults.run`, in the file's order.
Result<Pairs> evaluate_pairs(const Template& source, const expr::Scope& scope);
// For an `if`. One that is absent, or calls no status function, also requires success().
Result<bool> evaluate_condition(const Template& source, const expr::Scope& scope);

// Whether any part of it names the context ("needs") or calls the function ("hashFiles").
bool uses_context(const Template& source, std::string_view name);
bool uses_function(const Template& source, std::string_view name);
bool uses_status_function(const Template& source);
bool has_expression(const Template& source);

// Where a node of an expression lies in the file.
Span span_of(const Embedded& expression, const expr::Node& node);
// An error at the template's place: `return error_at(step.run, fail("..."));`
Failure error_at(const Template& source, Failure failure);

}  // namespace wheelmill::workflow
