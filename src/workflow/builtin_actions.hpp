// The inputs and outputs of the built-in actions, which wheelmill runs in place of the real ones.
//
// They are in this library so that `check` can validate a step's `with` without depending on the code that
// runs actions. builtin_actions.def holds the list.
#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "workflow/action_version.hpp"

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

// The releases of the real action that have an input or an output.
struct Availability {
  std::string_view name;
  ActionVersion added;
  std::optional<ActionVersion> removed;
};

struct BuiltinAction {
  std::string_view name;  // "owner/name", followed by a path if the action has one.
  std::vector<BuiltinInput> inputs;
  std::vector<std::string_view> outputs;
  // These list only the inputs and outputs that some releases lack.
  std::vector<Availability> input_versions;
  std::vector<Availability> output_versions;
  // The real action changes the machine or calls an outside service, and a rehearsal leaves that out. Its
  // inputs and outputs are not listed, and any input is accepted.
  bool does_nothing = false;
  bool runs_script = false;  // The action runs the user's script, which may set any output.
};

// The first release of actions/checkout that keeps a tag's annotation, and whose `fetch-tags` fetches all
// tags.
inline constexpr ActionVersion checkout_tags_fixed{6, 0, 2};

const std::vector<BuiltinAction>& builtin_actions();
// These two functions ignore case, and return null if the name is unknown.
const BuiltinAction* find_builtin_action(std::string_view name);
const BuiltinInput* find_builtin_input(const BuiltinAction& action, std::string_view name);
// These return an error if that version of the action does not have the input or output yet, or any more.
Result<> check_input_version(const BuiltinAction& action, std::string_view name, ActionVersion version);
Result<> check_output_version(const BuiltinAction& action, std::string_view name, ActionVersion version);
// Returns an error if the input supports only its default and `value` is something else.
Result<> check_builtin_input(const BuiltinAction& action, std::string_view name, std::string_view value);

}  // namespace wheelmill::workflow
