#include "compile/sharing.hpp"

#include <algorithm>

namespace wheelmill::compile {

StringMap environment(const Settings& settings) {
  return {
      {"LD_PRELOAD", settings.hook},
      {"WHEELMILL_LAUNCHER", settings.launcher},
      {"WHEELMILL_OBJECTS", settings.objects},
      {"WHEELMILL_LEDGER", settings.ledger},
      {"WHEELMILL_COMPILE_LOG", settings.log},
      {"WHEELMILL_CPUS", std::to_string(settings.cpus)},
      {"WHEELMILL_MAX_BYTES", std::to_string(settings.max_bytes)},
      {"WHEELMILL_MEMORY_BYTES", std::to_string(settings.memory_bytes)},
      {"WHEELMILL_VERIFY_PERCENT", std::to_string(settings.verify_percent)},
  };
}

Settings read_settings(const StringMap& variables) {
  const auto number = [&](std::string_view name) {
    return std::max<int64_t>(parse_integer(value_or(variables, name)).value_or(0), 0);
  };
  return {
      .hook = value_or(variables, "LD_PRELOAD"),
      .launcher = value_or(variables, "WHEELMILL_LAUNCHER"),
      .objects = value_or(variables, "WHEELMILL_OBJECTS"),
      .ledger = value_or(variables, "WHEELMILL_LEDGER"),
      .log = value_or(variables, "WHEELMILL_COMPILE_LOG"),
      .cpus = static_cast<int>(std::clamp<int64_t>(number("WHEELMILL_CPUS"), 1, 65536)),
      .max_bytes = static_cast<uint64_t>(number("WHEELMILL_MAX_BYTES")),
      .memory_bytes = static_cast<uint64_t>(number("WHEELMILL_MEMORY_BYTES")),
      .verify_percent = static_cast<int>(std::min<int64_t>(number("WHEELMILL_VERIFY_PERCENT"), 100)),
  };
}

}  // namespace wheelmill::compile
