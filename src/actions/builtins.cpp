#include "actions/builtins.hpp"

#include <algorithm>

namespace wheelmill::actions {

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> all{
      cache(),        cache_restore(),   cache_save(), checkout(), download_artifact(),
      setup_python(), upload_artifact(),
  };
  return all;
}

const Builtin* find_builtin(std::string_view name) {
  const auto found = std::ranges::find_if(
      builtins(), [&](const Builtin& builtin) { return equal_ignoring_case(builtin.name, name); });
  return found == builtins().end() ? nullptr : &*found;
}

Result<> check_input(const Builtin& builtin, std::string_view name, std::string_view value) {
  if (builtin.check != nullptr) TRY(builtin.check(name, value));
  return workflow::check_builtin_input(builtin.declared(), name, value);
}

}  // namespace wheelmill::actions
