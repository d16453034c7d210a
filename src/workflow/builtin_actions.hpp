// The inputs and outputs of the built-in actions, which wheelmill runs in place of the real ones.
//
// They are in this library so that `check` can validate a step's `with` without depending on the code that
// runs actions. builtin_actions.def holds the list.
#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace wheelmill::workflow {

enum class Support {
  full,
  ignored,       // Accepted, but it has no effect here. A retention time is an example.
  default_only,  // Any value other than the default is an error.
};

struct BuiltinInput {
  std::string_view name;
  std::string_view default_value;  // Also empty if the real action's default is an expression.
  Support support = Support::full;
  bool required = false;  // The real action fails without it.
};

struct BuiltinAction {
  std::string_view name;  // "owner/name", followed by a path if the action has one.
  std::vector<BuiltinInput> inputs;
  std::vector<std::string_view> outputs;
  // The real action frees disk space or adds swap. Its inputs are not listed, and any input is accepted.
  bool does_nothing = false;
  bool runs_script = false;  // The action runs the user's script, which may set any output.
};

const std::vector<BuiltinAction>& builtin_actions();
// These two functions ignore case, and return null if the name is unknown.
const BuiltinAction* find_builtin_action(std::string_view name);
const BuiltinInput* find_builtin_input(const BuiltinAction& action, std::string_view name);
// Returns an error if the input supports only its default and `value` is something else.
Result<> check_builtin_input(const BuiltinAction& action, std::string_view name, std::string_view value);

}  // namespace wheelmill::workflow
