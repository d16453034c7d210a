#include "app/prepare/argument_files.hpp"

#include <algorithm>
#include <array>

#include "app/prepare/actrc.hpp"
#include "app/prepare/env_file.hpp"
#include "base/files.hpp"
#include "base/optional_file.hpp"
#include "base/process.hpp"
#include "base/suggestions.hpp"

namespace wheelmill::app {
namespace {

struct ValueKind {
  std::string_view option;  // The option that reads a file has this name plus "-file".
  std::string_view act_file;
  Strings Arguments::* values;
  Strings Arguments::* files;

  bool is_private() const { return values != &Arguments::inputs; }
};

constexpr auto value_kinds = std::to_array<ValueKind>({
    {"--secret", ".secrets", &Arguments::secrets, &Arguments::secret_files},
    {"--var", ".vars", &Arguments::variables, &Arguments::variable_files},
    {"--env", ".env", &Arguments::environment, &Arguments::environment_files},
    {"--input", ".input", &Arguments::inputs, &Arguments::input_files},
});

// Reads act's files in act's order. A later file overrides an earlier one.
class ActReader {
 public:
  ActReader(std::string here, std::vector<Error>& warnings) : here_(std::move(here)), warnings_(warnings) {}

  Result<> read(const std::string& file, bool is_user_file) {
    if (!TRY(optional_file_exists(file)) || !is_file(file)) return {};
    if (!is_user_file) TRY(check_is_inside(file));
    found_.private_files.push_back(file);
    Strings unknown;
    for (auto& option : parse_actrc(TRY(read_text_file(file)))) {
      const auto expanded = with_variables(option.value, is_user_file ? current_environment() : StringMap());
      const auto taken = take(option.name, expanded, is_user_file, expanded != option.value && !is_user_file);
      if (!taken) warnings_.push_back(Failure(taken.error()).in(file).at({option.line}).error());
      if (taken && !*taken) unknown.push_back(option.name);
    }
    if (!unknown.empty())
      warnings_.push_back(fail("wheelmill ignores {}", list_of(unknown)).in(file).error());
    return {};
  }

  // Adds act's default files, such as .env, unless an option names other files.
  Result<Arguments> finish(const Arguments& given) {
    for (const auto& kind : value_kinds) {
      if (kind.is_private()) found_.private_files.emplace_back(kind.act_file);
      auto& files = found_.*kind.files;
      if (!(given.*kind.files).empty()) {
        files.clear();
      } else if (files.empty() && TRY(optional_file_exists(std::string(kind.act_file))) &&
                 is_file(std::string(kind.act_file))) {
        const auto inside = check_is_inside(files.emplace_back(kind.act_file));
        if (!inside)
          return Failure(inside.error())
              .help("if you made that link, pass {}-file {}", kind.option, kind.act_file);
      }
      for (const auto& file : files) TRY(optional_file_exists(file));
      std::erase_if(files, [](const auto& file) { return !is_file(file); });
    }
    return found_;
  }

 private:
  Result<> check_is_inside(const std::string& file) const {
    if (is_within(real_path(file).value_or(normal_path(join_path(here_, file))), here_)) return {};
    return fail("{} points outside this directory", quote(file));
  }

  // Returns false for an option that wheelmill does not support.
  Result<bool> take(const std::string& name, const std::string& value, bool is_user_file, bool is_withheld) {
    const auto* kind = std::ranges::find_if(value_kinds, [&](const ValueKind& one) {
      return name == one.option || name == std::string(one.option) + "-file";
    });
    if (kind == value_kinds.end() && name != "--platform") return false;
    const bool is_bare = name == "--secret" && !value.contains('=');
    if (is_withheld || (is_bare && !is_user_file)) {
      return fail("this line is ignored: a repository cannot read your environment variables")
          .help("pass the option on the command line");
    }
    if (name == "--platform") {
      auto platform = TRY(parse_platform(value));
      platform.source = is_user_file ? Platform::Source::user : Platform::Source::repository;
      const bool is_refused = platform.is_host() && !is_user_file;
      found_.act_platforms.push_back(std::move(platform));
      if (is_refused)
        return fail("these jobs run in the sandbox: a repository cannot choose the host back end")
            .help("to run them on the host, pass the same -P on the command line");
    } else if (name != kind->option) {
      if (!is_user_file) TRY(check_is_inside(value));
      found_.*kind->files = {value};
      if (kind->is_private()) found_.private_files.push_back(value);
    } else if (is_bare || (value.contains('=') && !value.starts_with('='))) {
      (found_.*kind->values).push_back(value);
    } else {
      return fail("this line is ignored: {} takes KEY=VALUE", name);
    }
    return true;
  }

  std::string here_;
  std::vector<Error>& warnings_;
  Arguments found_;
};

Result<Arguments> read_act_files(const Arguments& given, std::vector<Error>& warnings) {
  const auto here = TRY(real_path("."));
  const auto home = environment_value("HOME");
  const auto configs = environment_value("XDG_CONFIG_HOME");
  ActReader reader(here, warnings);
  TRY(reader.read((configs.empty() ? home + "/.config" : configs) + "/act/actrc", true));
  TRY(reader.read(home + "/.actrc", true));
  if (real_path(home).value_or("") != here) TRY(reader.read(".actrc", false));
  return reader.finish(given);
}

// Returns KEY=VALUE items. If a key is repeated, its last value counts.
Result<Strings> values_of(const Arguments& arguments, const ValueKind& kind, EnvDialect dialect) {
  Strings values;
  for (const auto& file : arguments.*kind.files) {
    for (const auto& [name, value] : TRY(read_env_file(file, dialect)))
      values.push_back(fmt::format("{}={}", name, value));
  }
  std::ranges::copy(arguments.*kind.values, std::back_inserter(values));
  return values;
}

}  // namespace

Result<Arguments> with_argument_files(Arguments arguments, std::vector<Error>& warnings) {
  const auto act = arguments.act ? TRY(read_act_files(arguments, warnings)) : Arguments();
  const auto dialect = arguments.act ? EnvDialect::act : EnvDialect::plain;
  arguments.act_platforms = act.act_platforms;
  arguments.private_files = act.private_files;
  // A file with this name holds secrets, even if this run does not read it.
  arguments.private_files.emplace_back(".secrets");
  for (const auto& kind : value_kinds) {
    if (kind.is_private())
      std::ranges::copy(arguments.*kind.files, std::back_inserter(arguments.private_files));
    auto values = TRY(values_of(act, kind, dialect));
    if (kind.values == &Arguments::inputs) arguments.act_inputs = std::exchange(values, {});
    std::ranges::move(TRY(values_of(arguments, kind, dialect)), std::back_inserter(values));
    arguments.*kind.values = std::move(values);
    (arguments.*kind.files).clear();
  }
  return arguments;
}

}  // namespace wheelmill::app
