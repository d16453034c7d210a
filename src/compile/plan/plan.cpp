#include "compile/plan/plan.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "compile/args/words.hpp"
#include "compile/child.hpp"
#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

// These environment variables make the compiler write extra files, or edit its command line.
constexpr std::string_view refused_variables =
    "DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES GCC_COMPARE_DEBUG CCC_OVERRIDE_OPTIONS CC_LOG_DIAGNOSTICS "
    "CC_PRINT_HEADERS CC_PRINT_OPTIONS CC_PRINT_PROC_STAT";

// These environment variables change the compiler's messages. Variables that change the object need no list,
// because their effect shows in the driver's commands or in the preprocessed text.
constexpr std::string_view message_variables =
    "LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES GCC_COLORS GCC_URLS TERM_URLS GCC_EXTRA_DIAGNOSTIC_OUTPUT";

bool can_be_replaced(const std::string& path) {
  const auto info = link_info(path);
  return path != "-" && (!info || info->kind == FileKind::file);
}

// A macro's value may be a secret, so only its name is shown. nvcc's own macros are skipped, because they
// only repeat its flags.
void describe_macro(Plan& plan, const std::string& option) {
  const auto name = option.substr(0, option.find('='));
  if (!name.starts_with("-D__CUDA_ARCH"))
    add_ingredient(plan.ingredients, Ingredient::flag, name, option.substr(2));
}

}  // namespace

Result<Plan> start_plan(const Command& compiler, const Call& call) {
  Plan plan{.compile = with_arguments(compiler, call.words_except({})),
            .programs = {compiler.program},
            .variables = *compiler.environment};
  for (const auto name : split_words(refused_variables)) {
    if (plan.variables.contains(name)) return fail("{} is set", name);
  }
  plan.key_parts = {file_name(compiler.arguments.front())};
  append(plan.key_parts, call.key_words());
  append(plan.key_parts, message_settings(plan.variables));
  describe_flags(plan, call);
  for (const auto& [name, value] : plan.variables) {
    if (is_one_of(name, message_variables))
      add_ingredient(plan.ingredients, Ingredient::variable, name, value);
  }

  auto& places = plan.places;
  places = {.directory = TRY(current_directory()), .source = call.sources.front(), .output = call.output()};
  const auto logical = value_or(plan.variables, "PWD");
  if (logical.starts_with('/') && real_path(logical).value_or("") == places.directory)
    places.logical_directory = logical;
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const auto directories = value_or(plan.variables, name);
    if (directories.empty()) continue;
    for (const auto directory : split(directories, ':')) places.include_directories.emplace_back(directory);
  }

  if (!is_file(places.source)) return fail("the source is not an ordinary file");
  auto outputs = call.values(Role::dependency_file);
  outputs.push_back(places.output);
  for (const auto& output : outputs) {
    if (!can_be_replaced(output)) return fail("the output is not an ordinary file");
  }
  return plan;
}

void add_tool_argument(Plan& plan, const std::string& word) {
  const size_t slash = word.find('/');
  if (slash == std::string::npos) {
    plan.key_parts.push_back(word);
    return;
  }
  const size_t start = word.rfind('=', slash) + 1;
  plan.key_parts.push_back(word.substr(0, start));
  const auto path = word.substr(start);
  if (is_file(path)) plan.data_files.push_back(path);
  if (is_directory(path)) plan.tool_directories.push_back(path);
}

void describe_flags(Plan& plan, const Call& call) {
  for (const auto& argument : call.arguments) {
    if (argument.role != Role::plain && argument.role != Role::embeds_paths &&
        argument.role != Role::links_by_name && argument.role != Role::language) {
      continue;
    }
    if (is_one_of(argument.name, "-D --define-macro")) {
      describe_macro(plan, "-D" + argument.value);
    } else if (argument.words.front().starts_with("-Wp,")) {
      for (const auto option : split(std::string_view(argument.words.front()).substr(4), ','))
        describe_macro(plan, std::string(option));
    } else {
      plan.ingredients.try_emplace({Ingredient::flag, join(argument.words, " ")});
    }
  }
}

Strings message_settings(const StringMap& variables) {
  Strings settings;
  for (const auto name : split_words(message_variables))
    append(settings, {std::string(name), value_or(variables, name)});
  return settings;
}

std::string source_identity(const Plan& plan) {
  const auto& paths = plan.paths;
  return Hasher()
      .add_all({paths.key.map(plan.places.directory), paths.key.map(plan.places.source),
                plan.links_by_path ? paths.location : ""})
      .digest();
}

std::string object_identity(const Plan& plan) {
  return Hasher().add(source_identity(plan)).add(plan.paths.output_in_key(plan.places.output)).digest();
}

void choose_paths(Plan& plan, const Call& host_call, bool keep) {
  append(plan.places.include_directories, host_call.values(Role::include_directory));
  for (const auto& argument : host_call.arguments) {
    if (argument.role == Role::prefix_map) plan.own_mappings.push_back(argument);
    if (argument.name.starts_with("-g")) plan.has_debug_information = argument.name != "-g0";
  }
  plan.may_vary = std::ranges::any_of(host_call.words({Role::embeds_paths}),
                                      [](const std::string& word) { return word.starts_with("-flto"); });
  if (keep || host_call.has(Role::embeds_paths)) return;

  auto paths = choose_path_names(plan.places, plan.has_debug_information);
  // If the build's own path mapping overlaps ours, ours is dropped. Compilers disagree on which of two
  // mappings wins.
  for (const auto& mapping : host_call.values(Role::prefix_map)) {
    const auto prefix = mapping.substr(0, mapping.find('='));
    if (paths.object.overlaps(prefix) || paths.debug.overlaps(prefix)) return;
    if (paths.device.overlaps(prefix)) paths.device = paths.object;
  }
  // The two kinds of project get different keys. An object from a throw-away directory may contain mapped
  // names where an object from a checkout must contain real paths.
  plan.key_parts.emplace_back(paths.location.empty() ? "throw-away directory" : "checkout");
  if (plan.links_by_path) {
    plan.key_parts.push_back(paths.location);
    add_ingredient(plan.ingredients, Ingredient::place, "the project's directory", paths.location);
  }
  plan.paths = std::move(paths);
}

}  // namespace wheelmill::compile
