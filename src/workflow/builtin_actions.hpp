// The inputs and outputs of the actions that wheelmill runs itself, as their newest versions have them.
#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace wheelmill::workflow {

enum class Support {
  full,
  ignored,       // It has nothing to act on here, as a retention time has not.
  default_only,  // Only its default is accepted.
};

struct BuiltinInput {
  std::string_view name;
  std::string_view default_value;  // Empty too where the real default is an expression.
  Support support = Support::full;
  bool required = false;  // The real action fails without it.
};

struct BuiltinAction {
  std::string_view name;  // "owner/name", with its path if it has one.
  std::vector<BuiltinInput> inputs;
  std::vector<std::string_view> outputs;
  // The real one frees disk space or sets swap. Its inputs are not listed, and any is accepted.
  bool does_nothing = false;
  bool runs_script = false;  // Which may set any output.
};

const std::vector<BuiltinAction>& builtin_actions();
// Names ignore case. Null when there is none.
const BuiltinAction* find_builtin_action(std::string_view name);
const BuiltinInput* find_builtin_input(const BuiltinAction& action, std::string_view name);
// An error when the value asks for something that the built-in refuses.
Result<> check_builtin_input(const BuiltinAction& action, std::string_view name, std::string_view value);

}  // namespace wheelmill::workflow
