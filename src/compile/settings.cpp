#include "compile/settings.hpp"

#include <algorithm>
#include <limits>

namespace wheelmill::compile {
namespace {

// Calls `visit` with the name of each option's environment variable, and with the option's field.
void for_each_option(auto& options, auto visit) {
  std::apply(
      [&](auto&... field) {
        static_assert(sizeof...(field) == Options::variables.size());
        size_t index = 0;
        (visit(Options::variables.at(index++), field), ...);
      },
      Options::fields(options));
}

}  // namespace

StringMap environment(const Settings& settings) {
  StringMap variables{
      {"LD_PRELOAD", settings.hook},           {"WHEELMILL_LAUNCHER", settings.launcher},
      {"WHEELMILL_OBJECTS", settings.objects}, {"WHEELMILL_LEDGER", settings.ledger},
      {"WHEELMILL_COMPILE_LOG", settings.log},
  };
  for_each_option(settings.options,
                  [&](const char* name, auto field) { variables[name] = std::to_string(field); });
  if (!settings.helper.empty()) variables[helper_variable] = settings.helper;
  if (!settings.pool.empty()) variables[pool_variable] = settings.pool;
  if (!settings.scope.empty()) variables[scope_variable] = settings.scope;
  return variables;
}

Settings read_settings(const StringMap& variables) {
  Settings settings{
      .hook = value_or(variables, "LD_PRELOAD"),
      .launcher = value_or(variables, "WHEELMILL_LAUNCHER"),
      .objects = value_or(variables, "WHEELMILL_OBJECTS"),
      .ledger = value_or(variables, "WHEELMILL_LEDGER"),
      .log = value_or(variables, "WHEELMILL_COMPILE_LOG"),
      .helper = value_or(variables, helper_variable),
      .scope = value_or(variables, scope_variable),
      .pool = value_or(variables, pool_variable),
      .sees_whole_queue = variables.contains(whole_queue_variable),
  };
  for_each_option(settings.options, [&]<class Number>(const char* name, Number& field) {
    const auto number = std::max<int64_t>(parse_integer(value_or(variables, name)).value_or(0), 0);
    field = static_cast<Number>(std::min<uint64_t>(number, std::numeric_limits<Number>::max()));
  });
  settings.options.cpus = std::clamp(settings.options.cpus, 1, 65536);
  return settings;
}

}  // namespace wheelmill::compile
