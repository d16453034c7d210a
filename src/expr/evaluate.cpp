#include "expr/evaluate.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/suggestions.hpp"
#include "base/unicode.hpp"
#include "json/json.hpp"

namespace wheelmill::expr {
namespace {

// The bytes that GitHub counts for each value, in addition to the value's characters and items.
constexpr size_t value_overhead = 24;

struct Outcome {
  Value value;
  // True if a `*` produced this array. An index then applies to each item, not to the array.
  bool filtered = false;
};

Span place_of(const Node& node) {
  return {.line = 1, .column = static_cast<int>(node.offset) + 1, .length = static_cast<int>(node.length)};
}

const Value* look_up(const Value& container, const Value& key) {
  if (container.is(Kind::object)) return key.is_primitive() ? container.object().find(to_text(key)) : nullptr;
  const double index = to_number(key);
  const auto& items = container.array();
  return index >= 0 && index < static_cast<double>(items.size()) ? &items[static_cast<size_t>(index)]
                                                                 : nullptr;
}

void append_children(Array& items, const Value& container) {
  items.insert(items.end(), container.array().begin(), container.array().end());
  for (const auto& [key, member] : container.object()) items.push_back(member);
}

// Uses memmem, because std::string::find can take quadratic time on repetitive text.
bool contains_text(const std::string& text, const std::string& part) {
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

// Removes a leading "{N}" from a format string and returns N.
std::optional<size_t> take_placeholder(std::string_view& pattern) {
  const size_t end = pattern.find_first_not_of("0123456789", 1);
  if (!pattern.starts_with('{') || end == std::string_view::npos) return std::nullopt;
  const auto index = parse_integer(pattern.substr(1, end - 1));
  pattern.remove_prefix(end);
  if (pattern.starts_with(":}")) pattern.remove_prefix(1);  // Only an empty format specifier is valid.
  if (!index || !pattern.starts_with('}')) return std::nullopt;
  pattern.remove_prefix(1);
  return *index;
}

// As on GitHub, an operand is evaluated only when it is needed, so an unused operand cannot cause an error.
class Evaluator {
 public:
  explicit Evaluator(const Scope& scope) : scope_(scope) {}

  Result<Value> value(const Node& node) { return TRY(outcome(node)).value; }

 private:
  Result<Outcome> outcome(const Node& node) {
    const size_t memory_before = memory_used_;
    auto result = TRY(compute(node));
    // An array or object may still refer to its operands' values. A primitive cannot, so their memory stops
    // counting.
    if (result.value.is_primitive()) memory_used_ = memory_before;
    TRY(count_memory(node, value_overhead + 2 * result.value.string().size()));
    if (result.filtered) TRY(count_memory(node, sizeof(void*) * result.value.array().size()));
    return result;
  }

  Result<> count_memory(const Node& node, size_t bytes) {
    memory_used_ += bytes;
    if (memory_used_ <= scope_.max_memory) return {};
    return fail("the expression needs more than {} of memory", format_size(scope_.max_memory))
        .at(place_of(node))
        .help("pass large data in a file or an artifact");
  }

  Result<> append(const Node& node, std::string& text, std::string_view part) {
    TRY(count_memory(node, 2 * part.size()));
    text += part;
    return {};
  }

  Result<Outcome> compute(const Node& node) {
    switch (node.operation) {
      case Operation::literal: return Outcome{node.value};
      case Operation::context: return Outcome{context(node.name)};
      case Operation::call: return node.name == "case" ? choose(node) : Outcome{TRY(call(node))};
      case Operation::index: return index(node);
      case Operation::wildcard: return wildcard(node);
      case Operation::logical_not: return Outcome{!is_truthy(TRY(value(node.operands[0])))};
      case Operation::logical_and: return first_that_is(false, node);
      case Operation::logical_or: return first_that_is(true, node);
      default: return Outcome{TRY(compare(node))};
    }
  }

  Value context(std::string_view name) const {
    const auto* found = scope_.contexts.find(name);
    return found ? *found : Value();
  }

  Result<Outcome> index(const Node& node) {
    const auto target = TRY(outcome(node.operands[0]));
    if (target.value.is_primitive()) return Outcome{};
    const auto key = TRY(value(node.operands[1]));
    if (!target.filtered) {
      const auto* found = look_up(target.value, key);
      return Outcome{found ? *found : Value()};
    }
    Array items;
    for (const auto& item : target.value.array()) {
      if (const auto* found = look_up(item, key)) items.push_back(*found);
    }
    return Outcome{.value = std::move(items), .filtered = true};
  }

  Result<Outcome> wildcard(const Node& node) {
    const auto target = TRY(outcome(node.operands[0]));
    Array items;
    if (target.filtered) {
      for (const auto& item : target.value.array()) append_children(items, item);
    } else {
      append_children(items, target.value);
    }
    return Outcome{.value = std::move(items), .filtered = true};
  }

  // Returns the first operand whose truth value equals `truthy`, or the last operand if none does.
  Result<Outcome> first_that_is(bool truthy, const Node& node) {
    Outcome result;
    for (const auto& operand : node.operands) {
      result = TRY(outcome(operand));
      if (is_truthy(result.value) == truthy) break;
    }
    return result;
  }

  Result<bool> compare(const Node& node) {
    const auto a = TRY(value(node.operands[0]));
    const auto b = TRY(value(node.operands[1]));
    switch (node.operation) {
      case Operation::equal: return loosely_equal(a, b);
      case Operation::not_equal: return !loosely_equal(a, b);
      case Operation::less: return loosely_less(a, b);
      case Operation::less_or_equal: return loosely_less(a, b) || loosely_equal(a, b);
      case Operation::greater: return loosely_less(b, a);
      default: return loosely_less(b, a) || loosely_equal(a, b);
    }
  }

  Result<Outcome> choose(const Node& node) {
    for (size_t i = 0; i + 1 < node.operands.size(); i += 2) {
      const auto condition = TRY(value(node.operands[i]));
      if (!condition.is(Kind::boolean)) {
        return fail("expected a boolean as the condition of case(), but found {}", describe(condition.kind()))
            .at(place_of(node.operands[i]))
            .help("use a comparison, or put \"!!\" before the value to convert it");
      }
      if (condition.boolean()) return outcome(node.operands[i + 1]);
    }
    return outcome(node.operands.back());
  }

  Result<Value> call(const Node& node) {
    const auto& name = node.name;
    if (name == "always") return true;
    if (name == "cancelled") return scope_.status.cancelled;
    if (name == "success" || name == "failure") return status(node);
    if (name == "hashFiles") return hash_files(node);

    const auto first = TRY(value(node.operands[0]));
    if (name == "toJSON") return json::to_json(first, json::JsonStyle::pretty);
    if (name == "fromJSON") return parse_json(node, to_text(first));
    if (name == "format") return format(node, to_text(first));
    if (name == "join") return join(node, first);
    return search(node, first);
  }

  // Implements success() and failure(). With job ids as arguments, success() is true if all those jobs
  // succeeded, and failure() is true if any of them failed.
  Result<Value> status(const Node& node) {
    const bool success = node.name == "success";
    if (node.operands.empty()) return success ? scope_.status.success : scope_.status.failure;
    size_t matches = 0;
    for (const auto& operand : node.operands) {
      const auto id = to_text(TRY(value(operand)));
      if (context("needs")[id]["result"].string() == node.name) ++matches;
    }
    return success ? matches == node.operands.size() : matches > 0;
  }

  Result<Value> hash_files(const Node& node) {
    if (!scope_.hash_files)
      return fail("hashFiles() can be used only where a job's workspace exists").at(place_of(node));
    Strings patterns;
    for (const auto& operand : node.operands) patterns.push_back(to_text(TRY(value(operand))));
    auto hash = scope_.hash_files(patterns);
    if (!hash) return Failure(std::move(hash).error()).at(place_of(node));
    return std::move(*hash);
  }

  Result<Value> parse_json(const Node& node, const std::string& text) {
    if (trim(text).empty()) {
      return fail("fromJSON was called with an empty string")
          .at(place_of(node))
          .help("check that the output or variable is set, or give a default: fromJSON(x || '[]')");
    }
    TRY(count_memory(node, 2 * text.size()));
    auto parsed = json::from_json(text, json::JsonSyntax::lenient);
    if (!parsed) return fail("fromJSON failed: {}", parsed.error().message).at(place_of(node));
    return parsed;
  }

  Result<Value> format(const Node& node, const std::string& pattern) {
    std::vector<std::optional<std::string>> arguments(node.operands.size() - 1);
    std::string text;
    for (std::string_view rest = pattern; !rest.empty();) {
      if (const auto plain = rest.substr(0, rest.find_first_of("{}")); !plain.empty()) {
        text += plain;
        rest.remove_prefix(plain.size());
      } else if (rest.starts_with("{{") || rest.starts_with("}}")) {
        text += rest.front();
        rest.remove_prefix(2);
      } else if (const auto index = take_placeholder(rest); !index) {
        return fail("invalid format string {}", quote(pattern))
            .at(place_of(node))
            .help("write {{0}} for the first argument, and write a literal brace twice");
      } else if (*index >= arguments.size()) {
        return fail("the format string {} has no argument for {{{}}}", quote(pattern), *index)
            .at(place_of(node));
      } else {
        auto& argument = arguments[*index];
        if (!argument) argument = to_text(TRY(value(node.operands[*index + 1])));
        TRY(append(node, text, *argument));
      }
    }
    return text;
  }

  Result<Value> join(const Node& node, const Value& items) {
    if (items.is_primitive()) return to_text(items);
    std::string separator = ",";
    if (items.array().size() > 1 && node.operands.size() > 1) {
      const auto given = TRY(value(node.operands[1]));
      if (given.is_primitive()) separator = to_text(given);
    }
    std::string text;
    for (const auto& item : items.array()) {
      if (&item != items.array().data()) TRY(append(node, text, separator));
      TRY(append(node, text, to_text(item)));
    }
    return text;
  }

  // Implements contains(), startsWith() and endsWith().
  Result<Value> search(const Node& node, const Value& within) {
    const bool in_array = node.name == "contains" && !within.array().empty();
    if (!in_array && !within.is_primitive()) return false;
    const auto wanted = TRY(value(node.operands[1]));
    if (in_array) {
      return std::ranges::any_of(within.array(),
                                 [&](const Value& item) { return loosely_equal(item, wanted); });
    }
    if (!wanted.is_primitive()) return false;
    const auto text = fold_case(to_text(within));
    const auto part = fold_case(to_text(wanted));
    if (node.name == "startsWith") return text.starts_with(part);
    if (node.name == "endsWith") return text.ends_with(part);
    return contains_text(text, part);
  }

  const Scope& scope_;
  size_t memory_used_ = 0;
};

}  // namespace

Result<Value> evaluate(const Node& node, const Scope& scope) { return Evaluator(scope).value(node); }

}  // namespace wheelmill::expr
