#include "actions/builtins.hpp"

#include <algorithm>

namespace wheelmill::actions {
namespace {

template <class Item>
const Item* find_named(const std::vector<Item>& items, std::string_view name) {
  const auto found =
      std::ranges::find_if(items, [&](const Item& item) { return equal_ignoring_case(item.name, name); });
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> all{
      cache(),        cache_restore(),   cache_save(), checkout(), download_artifact(),
      setup_python(), upload_artifact(),
  };
  return all;
}

const Builtin* find_builtin(std::string_view name) { return find_named(builtins(), name); }

const Input* find_input(const Builtin& builtin, std::string_view name) {
  return find_named(builtin.inputs, name);
}

Result<> check_input(const Builtin& builtin, std::string_view name, std::string_view value) {
  const Input* input = find_input(builtin, name);
  if (input != nullptr && input->check != nullptr) return input->check(value);
  if (input == nullptr || input->support != Support::refused || trim(value).empty() ||
      equal_ignoring_case(trim(value), input->default_value)) {
    return {};
  }
  return fail("the built-in {} does not support the input \"{}\"", builtin.name, name)
      .help("--no-builtin runs the real action");
}

}  // namespace wheelmill::actions
