#include "actions/builtins.hpp"

#include <algorithm>

namespace wheelmill::actions {

// Declares the function that each action's file defines.
#define BUILTIN_ACTION(function, ...) Implementation function();
#include "workflow/builtin_actions.def"
#undef BUILTIN_ACTION

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> all{
#define BUILTIN_ACTION(function, action_name, ...) {function(), (action_name)},
#include "workflow/builtin_actions.def"  // NOLINT(readability-duplicate-include): the macro differs.
#undef BUILTIN_ACTION
  };
  return all;
}

const Builtin* find_builtin(std::string_view name) {
  const auto* declared = workflow::find_builtin_action(name);
  return declared == nullptr ? nullptr : &*std::ranges::find(builtins(), declared->name, &Builtin::name);
}

Result<> check_input(const Builtin& builtin, std::string_view name, std::string_view value) {
  if (builtin.check != nullptr) TRY(builtin.check(name, value));
  return workflow::check_builtin_input(builtin.declared(), name, value);
}

}  // namespace wheelmill::actions
