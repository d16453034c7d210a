#include "workflow/yaml/template.hpp"

#include <algorithm>
#include <functional>

#include "base/suggestions.hpp"
#include "expr/value.hpp"
#include "workflow/schema/shape.hpp"
#include "workflow/yaml/scalar.hpp"

namespace wheelmill::workflow {
namespace {

using json::Kind;
using json::Value;

Result<Value> fit(const Shape& shape, const Value& value);

Result<> add_member(json::Object& members, const Shape& shape, const std::string& key, const Value& value) {
  const auto* wanted = value_shape(shape, key);
  if (!wanted) return unknown_key(shape, key);
  if (members.find(key)) return duplicate_key(key);
  auto fitted = fit(*wanted, value);
  if (!fitted) return fail("in {}: {}", quote(key), fitted.error().message).help("{}", fitted.error().help);
  members.set(key, std::move(*fitted));
  return {};
}

Result<Value> complete(const Shape& shape, json::Object members) {
  for (const auto& property : shape.properties) {
    if (property.required && !members.find(property.key)) return missing_key(property.key);
  }
  return members;
}

// Validates an expression's result by the same rules as a literal value at the same key.
Result<Value> fit(const Shape& shape, const Value& value) {
  if (shape.anything || shape.condition) return value;
  if (value.is_primitive()) return fit_scalar(shape, value);
  if (value.is(Kind::array) && shape.item) {
    json::Array items;
    for (const auto& item : value.array()) items.push_back(TRY(fit(*shape.item, item)));
    return items;
  }
  if (!value.is(Kind::object) || !shape.mapping) return wrong_type(shape, json::describe(value.kind()));
  json::Object members;
  for (const auto& [key, member] : value.object()) TRY(add_member(members, shape, key, member));
  return complete(shape, std::move(members));
}

template <class T>
Result<T> with_position(const Template& source, Result<T> result) {
  if (!result) return error_at(source, Failure(std::move(result).error()));
  return result;
}

class Evaluator {
 public:
  explicit Evaluator(const expr::Scope& scope) : scope_(scope) {}

  Result<Value> value(const Template& source) {
    switch (source.form) {
      case Form::expression: return fitted(source, TRY(scalar(source)));
      case Form::sequence: return sequence(source);
      case Form::mapping: return mapping(source);
      default: return source.literal;
    }
  }

 private:
  static Result<Value> fitted(const Template& source, const Value& value) {
    return source.shape ? with_position(source, fit(*source.shape, value)) : value;
  }

  Result<Value> embedded(const Template& source, const Embedded& expression) {
    auto result = expr::evaluate(expression.tree, scope_);
    if (!result)
      return place_in_file(expression, std::move(result).error()).in(source.file ? *source.file : "");
    text_bytes_ += result->string().size();
    if (text_bytes_ <= scope_.max_memory) return result;
    return error_at(source,
                    fail("the expressions here produce more than {} of text", format_size(scope_.max_memory))
                        .help("pass large data in a file or an artifact"));
  }

  // A scalar that is exactly one expression keeps the type of the result. Any other scalar becomes a string.
  Result<Value> scalar(const Template& source) {
    if (source.expressions[0].length == source.text.size()) return embedded(source, source.expressions[0]);
    std::string text;
    size_t done = 0;
    for (const auto& expression : source.expressions) {
      text.append(source.text, done, expression.offset - done);
      text += json::to_text(TRY(embedded(source, expression)));
      done = expression.offset + expression.length;
    }
    return text.append(source.text, done);
  }

  Result<Value> sequence(const Template& source) {
    json::Array items;
    for (const auto& item : source.items) {
      if (item.form != Form::expression) {
        items.push_back(TRY(value(item)));
      } else if (const auto result = TRY(scalar(item)); result.is(Kind::array)) {
        // If an item evaluates to an array, the array's items are spliced into the sequence.
        for (const auto& part : result.array()) items.push_back(TRY(fitted(item, part)));
      } else {
        items.push_back(TRY(fitted(item, result)));
      }
    }
    return items;
  }

  Result<Value> mapping(const Template& source) {
    json::Object members;
    for (const auto& entry : source.entries) {
      const auto member = TRY(value(entry.value));
      if (!entry.inserts) {
        const auto key = TRY(value(entry.key));
        TRY(with_position(entry.key, add_member(members, *source.shape, key.string(), member)));
        continue;
      }
      for (const auto& [key, inserted] : member.object()) {
        TRY(with_position(entry.value, add_member(members, *source.shape, key, inserted)));
      }
    }
    return with_position(source, complete(*source.shape, std::move(members)));
  }

  const expr::Scope& scope_;
  size_t text_bytes_ = 0;
};

bool any_expression(const Template& source, const std::function<bool(const expr::Node&)>& test) {
  return std::ranges::any_of(source.expressions, test, &Embedded::tree) ||
         std::ranges::any_of(source.items,
                             [&](const Template& item) { return any_expression(item, test); }) ||
         std::ranges::any_of(source.entries, [&](const Entry& entry) {
           return any_expression(entry.key, test) || any_expression(entry.value, test);
         });
}

}  // namespace

const Template& Template::operator[](std::string_view key) const {
  static const Template absent;
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.key.form == Form::literal && entry.key.literal.string() == key;
  });
  return found == entries.end() ? absent : found->value;
}

Result<Value> evaluate(const Template& source, const expr::Scope& scope) {
  return Evaluator(scope).value(source);
}

Result<std::string> evaluate_text(const Template& source, const expr::Scope& scope) {
  return json::to_text(TRY(evaluate(source, scope)));
}

Result<bool> evaluate_boolean(const Template& source, const expr::Scope& scope, bool when_absent) {
  return source ? expr::is_truthy(TRY(evaluate(source, scope))) : when_absent;
}

Result<std::optional<double>> evaluate_number(const Template& source, const expr::Scope& scope) {
  if (!source) return std::nullopt;
  return json::to_number(TRY(evaluate(source, scope)));
}

Result<Pairs> evaluate_pairs(const Template& source, const expr::Scope& scope) {
  const auto mapping = TRY(evaluate(source, scope));
  Pairs pairs;
  for (const auto& [key, value] : mapping.object()) pairs.emplace_back(key, json::to_text(value));
  return pairs;
}

Result<bool> evaluate_condition(const Template& source, const expr::Scope& scope) {
  if (!scope.status.success && !uses_status_function(source)) return false;
  return evaluate_boolean(source, scope, true);
}

bool uses_context(const Template& source, std::string_view name) {
  return any_expression(source, [&](const expr::Node& tree) { return expr::uses_context(tree, name); });
}

bool uses_function(const Template& source, std::string_view name) {
  return any_expression(source, [&](const expr::Node& tree) { return expr::uses_function(tree, name); });
}

bool uses_status_function(const Template& source) {
  return any_expression(source, expr::uses_status_function);
}

bool has_expression(const Template& source) {
  return any_expression(source, [](const expr::Node&) { return true; });
}

Span span_of(const Embedded& expression, const expr::Node& node) {
  if (expression.marks.empty()) return {};
  const auto after = std::ranges::upper_bound(expression.marks, node.offset, {}, &Mark::offset);
  if (after == expression.marks.begin()) return after->span;
  const Mark& mark = *(after - 1);
  Cursor cursor{.rest = std::string_view(expression.source).substr(mark.offset),
                .line = mark.span.line,
                .column = mark.span.column};
  cursor.skip_bytes(node.offset - mark.offset);
  cursor.rest = cursor.rest.substr(0, node.length);
  return cursor.span();
}

Failure error_at(const Template& source, Failure failure) {
  return std::move(failure).at(source.span).in(source.file ? *source.file : "");
}

}  // namespace wheelmill::workflow
