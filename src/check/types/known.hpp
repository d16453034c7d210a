// Evaluates expressions as far as that is possible before a run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/syntax.hpp"
#include "json/value.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::check {

// In a text, stands for a part that is not known and may differ between cells.
inline constexpr char unknown_part = '\x06';

// Whatever is not here is unknown.
struct Knowledge {
  std::optional<json::Value> matrix;
  size_t job_index = 0;
  std::string_view os;
  // Those of a called workflow or action. Strings may have parts that are not known, as may variables.
  const json::Object* inputs = nullptr;
  std::vector<const StringMap*> env;   // The last to have a name wins.
  const json::Value* needs = nullptr;  // With each job's `result`, and no more.
};

// The run is taken to go well so far, but failure() is unknown.
std::optional<json::Value> known_value(const expr::Node& node, const Knowledge& knowledge);
std::optional<json::Value> known_value(const workflow::Template& scalar, const Knowledge& knowledge);
// True for an `if` that is absent.
std::optional<bool> known_condition(const workflow::Template& condition, const Knowledge& knowledge);

// An expression that is unknown but the same in all cells stays as written; any other is an unknown_part.
std::string known_text(const workflow::Embedded& expression, const Knowledge& knowledge);
std::string known_text(const workflow::Template& scalar, const Knowledge& knowledge);

// Null when it is not set, as far as is known.
const std::string* known_variable(std::string_view name, const Knowledge& knowledge);

// "github.event.inputs.x" as its names in lower case, with "*" for a wildcard or a computed key. Empty for
// a node that is no such path.
Strings path_of(const expr::Node& node);

}  // namespace wheelmill::check
