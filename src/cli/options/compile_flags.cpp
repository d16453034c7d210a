#include "cli/options/compile_flags.hpp"

#include <algorithm>
#include <array>

#include "cli/config/settings.hpp"
#include "cli/options/arguments.hpp"

namespace wheelmill::cli {
namespace {

struct CompileFlag {
  const char* name;
  const char* value_name;
  const char* help;
  Result<> (*apply)(const std::string& value, compile::Options& options);
  bool is_saved = true;  // The run's recipe saves the value, so that `rerun` uses it again.
};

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

std::vector<Option> compile_flag_options(CompileFlags& flags) {
  std::vector<Option> options;
  options.reserve(compile_flag_table.size());
  for (const auto& flag : compile_flag_table)
    options.push_back({flag.name, flag.value_name, flag.help, &flags[flag.name]});
  return options;
}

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

}  // namespace wheelmill::cli
