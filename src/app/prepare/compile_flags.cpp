#include "app/prepare/compile_flags.hpp"

#include <algorithm>
#include <array>

#include "app/config/settings.hpp"
#include "app/prepare/arguments.hpp"

namespace wheelmill::app {
namespace {

// Parses a flag's value, and stores the result in one field of the options.
template <auto Field, auto Parse>
Result<> set_field(const std::string& value, compile::Options& options) {
  options.*Field = TRY(Parse(value));
  return {};
}

Result<int> parse_cpus(const std::string& text) { return parse_count(text, "--cpus", 0); }

Result<int> parse_verify_percent(const std::string& text) {
  const auto percent =
      parse_integer(text.ends_with('%') ? text.substr(0, text.size() - 1) : text).value_or(-1);
  if (percent < 0 || percent > 100)
    return fail("invalid --verify-cache \"{}\": expected a whole number from 0 to 100", text);
  return static_cast<int>(percent);
}

constexpr auto compile_flag_table = std::to_array<CompileFlag>({
    {"--cpus", "N", "How many compiles run at once; by default one for each CPU",
     set_field<&compile::Options::cpus, parse_cpus>},
    {"--memory", "SIZE", "Memory limit for all compiles, such as 12G; by default 90% of the machine's",
     set_field<&compile::Options::memory_bytes, parse_size>},
    {.name = "--verify-cache",
     .value_name = "PERCENT",
     .help = "Recompile this percentage of cache hits, and fail if an object differs",
     .apply = set_field<&compile::Options::verify_percent, parse_verify_percent>,
     .is_saved = false},
});

}  // namespace

std::span<const CompileFlag> all_compile_flags() { return compile_flag_table; }

Result<compile::Options> parse_compile_flags(const CompileFlags& flags, compile::Options defaults) {
  for (const auto& flag : compile_flag_table) {
    if (const auto value = value_or(flags, flag.name); !value.empty()) TRY(flag.apply(value, defaults));
  }
  return defaults;
}

bool is_compile_flag(std::string_view name) {
  return std::ranges::any_of(compile_flag_table, [&](const CompileFlag& flag) { return flag.name == name; });
}

bool is_unsaved_compile_flag(std::string_view name) {
  return std::ranges::any_of(compile_flag_table,
                             [&](const CompileFlag& flag) { return flag.name == name && !flag.is_saved; });
}

}  // namespace wheelmill::app
