#include "workflow/builtin_actions.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wheelmill::workflow {
namespace {

BuiltinInput required_input(std::string_view name) { return {.name = name, .required = true}; }

template <class Item>
const Item* find_by_name(const std::vector<Item>& items, std::string_view name) {
  const auto found =
      std::ranges::find_if(items, [&](const Item& item) { return equal_ignoring_case(item.name, name); });
  return found == items.end() ? nullptr : &*found;
}

Result<> check_available(const BuiltinAction& action, std::string_view noun, const Availability* known,
                         ActionVersion version) {
  if (known == nullptr) return {};
  if (version < known->added) {
    return fail("{} has the {} \"{}\" only from {} on", action.name, noun, known->name, tag_of(known->added))
        .help("use a later version of the action");
  }
  if (known->removed && version >= *known->removed) {
    return fail("{} has the {} \"{}\" only before {}", action.name, noun, known->name,
                tag_of(*known->removed))
        .help("remove the {}, or use an earlier version of the action", noun);
  }
  return {};
}

}  // namespace

const std::vector<BuiltinAction>& builtin_actions() {
  static const std::vector<BuiltinAction> all{
#define BUILTIN_ACTION(function, action_name, ...) {.name = (action_name), __VA_ARGS__},
#include "workflow/builtin_actions.def"
#undef BUILTIN_ACTION
  };
  return all;
}

const BuiltinAction* find_builtin_action(std::string_view name) {
  const bool is_own_action = equal_ignoring_case(name.substr(name.find('/') + 1), "wheelmill");
  return find_by_name(builtin_actions(), is_own_action ? "OWNER/wheelmill" : name);
}

const BuiltinInput* find_builtin_input(const BuiltinAction& action, std::string_view name) {
  return find_by_name(action.inputs, name);
}

Result<> check_input_version(const BuiltinAction& action, std::string_view name, ActionVersion version) {
  return check_available(action, "input", find_by_name(action.input_versions, name), version);
}

Result<> check_output_version(const BuiltinAction& action, std::string_view name, ActionVersion version) {
  return check_available(action, "output", find_by_name(action.output_versions, name), version);
}

Result<> check_builtin_input(const BuiltinAction& action, std::string_view name, std::string_view value) {
  const auto* input = find_builtin_input(action, name);
  if (input == nullptr || input->support != Support::default_only || trim(value).empty() ||
      equal_ignoring_case(trim(value), input->default_value)) {
    return {};
  }
  return fail("the built-in {} does not support the input \"{}\"", action.name, name)
      .help("--no-builtin runs the real action");
}

}  // namespace wheelmill::workflow
