// Evaluates expressions before a run, when only some contexts are known. The normal evaluator treats a
// missing value as null. These functions return "unknown" instead, so that rules do not report on guesses.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/syntax.hpp"
#include "json/value.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::check {

// A placeholder in a text for a part that is unknown and may differ between cells.
inline constexpr char unknown_part = '\x06';

// The values that are known before the run. Everything else is unknown.
struct Knowledge {
  std::optional<json::Value> matrix;
  size_t job_index = 0;
  std::string_view os;
  // The inputs of a called workflow or action. Strings here and in `env` may contain unknown parts.
  const json::Object* inputs = nullptr;
  std::vector<const StringMap*> env;       // Later maps override earlier ones.
  const json::Value* needs = nullptr;      // Holds only each job's `result`.
  const json::Object* contexts = nullptr;  // Further contexts that are completely known, such as `github`.
};

// These return nullopt if the value is unknown. They assume that success() is true and cancelled() is false,
// but treat failure() as unknown.
std::optional<json::Value> known_value(const expr::Node& node, const Knowledge& knowledge);
std::optional<json::Value> known_value(const workflow::Template& scalar, const Knowledge& knowledge);
// Returns true if there is no `if`, and nullopt if the result is unknown.
std::optional<bool> known_condition(const workflow::Template& condition, const Knowledge& knowledge);

// These return the value as text. An unknown expression stays as written if it has the same value in all
// cells. Any other unknown expression becomes unknown_part.
std::string known_text(const workflow::Embedded& expression, const Knowledge& knowledge);
std::string known_text(const workflow::Template& scalar, const Knowledge& knowledge);

// Returns the value of an environment variable, or null if it is not known to be set.
const std::string* known_variable(std::string_view name, const Knowledge& knowledge);

// Splits a property path such as `github.event.inputs.x` into lower-case names. A wildcard or computed key
// becomes "*". Returns an empty list if the node is not a property path.
Strings path_of(const expr::Node& node);

}  // namespace wheelmill::check
