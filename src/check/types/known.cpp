#include "check/types/known.hpp"

#include <algorithm>

#include "expr/evaluate.hpp"
#include "expr/value.hpp"

namespace wheelmill::check {
namespace {

using expr::Node;
using expr::Operation;
using json::Value;

// This limit is needed because variables that are built from each other can double in length at each step.
constexpr size_t max_known_text_length = 4096;

bool is_fully_known(std::string_view text) {
  return !text.contains("${{") &&
         std::ranges::none_of(text, [](char c) { return c > 0 && c <= unknown_part; });
}

// Looks up `env.NAME` or `inputs.NAME`. The result may contain unknown parts.
std::optional<Value> given_value(const Node& node, const Knowledge& knowledge) {
  if (node.operation != Operation::index || node.operands[0].operation != Operation::context) return {};
  const auto& context = node.operands[0].name;
  const auto& key = node.operands[1].value.string();
  if (const auto* text = context == "env" ? known_variable(key, knowledge) : nullptr) return *text;
  if (const auto* value = context == "inputs" && knowledge.inputs ? knowledge.inputs->find(key) : nullptr) {
    return *value;
  }
  return {};
}

std::optional<Value> known_member(const Node& node, const Knowledge& knowledge) {
  const auto& target = node.operands[0];
  const auto& key = node.operands[1].value.string();
  if (auto given = given_value(node, knowledge))
    return is_fully_known(given->string()) ? given : std::nullopt;
  if (target.name == "runner" && equal_ignoring_case(key, "os") && !knowledge.os.empty()) return knowledge.os;
  if (target.name == "strategy" && equal_ignoring_case(key, "job-index") && knowledge.matrix) {
    return knowledge.job_index;
  }
  if (knowledge.needs) {
    if (const auto path = path_of(node); path.size() == 3 && path[0] == "needs" && path[2] == "result") {
      return expr::evaluate(node, {json::Object{{"needs", *knowledge.needs}}}).value_or(Value());
    }
  }
  const auto container = known_value(target, knowledge);
  const auto index = container ? known_value(node.operands[1], knowledge) : std::nullopt;
  if (!index) return {};
  if (container->is(json::Kind::object)) return (*container)[json::to_text(*index)];
  const Node literal{.operation = Operation::index, .operands = {{.value = *container}, {.value = *index}}};
  return expr::evaluate(literal, {}).value_or(Value());
}

// The truth of an expression can be known when its value is not. For example, `unknown && false` is always
// falsy.
std::optional<bool> known_truth(const Node& node, const Knowledge& knowledge) {
  if (node.operation == Operation::logical_not) {
    const auto inner = known_truth(node.operands[0], knowledge);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  if (node.operation != Operation::logical_and && node.operation != Operation::logical_or) {
    const auto value = known_value(node, knowledge);
    return value ? std::optional(expr::is_truthy(*value)) : std::nullopt;
  }
  const bool decisive = node.operation == Operation::logical_or;
  std::optional<bool> result = !decisive;
  for (const auto& operand : node.operands) {
    const auto truth = known_truth(operand, knowledge);
    if (truth == decisive) return decisive;
    if (!truth) result.reset();
  }
  return result;
}

bool is_same_in_all_cells(const Node& node, const Knowledge& knowledge) {
  if (node.operation == Operation::context) {
    return node.name == "github" || node.name == "needs" || node.name == "vars" || node.name == "secrets" ||
           (node.name == "inputs" && !knowledge.inputs);
  }
  if (node.name == "hashFiles") return false;
  return std::ranges::all_of(node.operands,
                             [&](const Node& part) { return is_same_in_all_cells(part, knowledge); });
}

}  // namespace

std::optional<Value> known_value(const Node& node, const Knowledge& knowledge) {
  switch (node.operation) {
    case Operation::literal: return node.value;
    case Operation::context:
      if (const auto* known = knowledge.contexts ? knowledge.contexts->find(node.name) : nullptr)
        return *known;
      return node.name == "matrix" ? knowledge.matrix : std::nullopt;
    case Operation::index: return known_member(node, knowledge);
    case Operation::wildcard: return {};
    case Operation::logical_and:
    case Operation::logical_or: {
      std::optional<Value> value;
      for (const auto& operand : node.operands) {
        value = known_value(operand, knowledge);
        if (!value || expr::is_truthy(*value) == (node.operation == Operation::logical_or)) break;
      }
      return value;
    }
    default: break;
  }
  if (node.name == "failure" || node.name == "hashFiles") return {};
  Node literal{.operation = node.operation, .name = node.name};
  for (const auto& operand : node.operands) {
    auto value = known_value(operand, knowledge);
    if (!value) return {};
    literal.operands.push_back({.value = std::move(*value)});
  }
  auto value = expr::evaluate(literal, {.max_memory = 16 * max_known_text_length});
  return value ? std::optional(std::move(*value)) : std::nullopt;
}

std::optional<Value> known_value(const workflow::Template& scalar, const Knowledge& knowledge) {
  if (scalar.form == workflow::Form::literal) return scalar.literal;
  if (scalar.form != workflow::Form::expression) return {};
  if (scalar.expressions[0].length == scalar.text.size())
    return known_value(scalar.expressions[0].tree, knowledge);
  auto text = known_text(scalar, knowledge);
  return is_fully_known(text) ? std::optional<Value>(std::move(text)) : std::nullopt;
}

std::optional<bool> known_condition(const workflow::Template& condition, const Knowledge& knowledge) {
  if (!condition.is_valid) return {};
  if (condition.expressions.empty() || condition.expressions[0].length < condition.text.size()) return true;
  return known_truth(condition.expressions[0].tree, knowledge);
}

std::string known_text(const workflow::Embedded& expression, const Knowledge& knowledge) {
  auto value = given_value(expression.tree, knowledge);
  if (!value) value = known_value(expression.tree, knowledge);
  if (value && value->string().size() <= max_known_text_length) return json::to_text(*value);
  if (!value && is_same_in_all_cells(expression.tree, knowledge)) return "${{ " + expression.source + " }}";
  return {unknown_part};
}

std::string known_text(const workflow::Template& scalar, const Knowledge& knowledge) {
  if (scalar.text.size() > max_known_text_length || !scalar.is_valid) return {unknown_part};
  if (scalar.form != workflow::Form::expression) return json::to_text(scalar.literal);
  std::string text;
  size_t done = 0;
  for (const auto& expression : scalar.expressions) {
    text.append(scalar.text, done, expression.offset - done);
    text += known_text(expression, knowledge);
    done = expression.offset + expression.length;
    if (text.size() > max_known_text_length) return {unknown_part};
  }
  return text.append(scalar.text, done);
}

const std::string* known_variable(std::string_view name, const Knowledge& knowledge) {
  for (size_t i = knowledge.env.size(); i-- > 0;) {
    if (const auto found = knowledge.env[i]->find(name); found != knowledge.env[i]->end())
      return &found->second;
  }
  return nullptr;
}

Strings path_of(const Node& node) {
  if (node.operation == Operation::context) return {node.name};
  if (node.operation != Operation::index && node.operation != Operation::wildcard) return {};
  auto path = path_of(node.operands[0]);
  if (path.empty()) return path;
  const bool is_named = node.operation == Operation::index && node.operands[1].value.is(json::Kind::string);
  path.push_back(is_named ? to_lower(node.operands[1].value.string()) : "*");
  return path;
}

}  // namespace wheelmill::check
