// Makes the Plan for an nvcc compile, from the commands that nvcc prints with --dryrun.
//
// nvcc runs a preprocessor pass for the host and one for each architecture, then the device tools, and then
// the host compiler on the generated code.
#include <algorithm>

#include "base/files.hpp"
#include "compile/args/words.hpp"
#include "compile/child.hpp"
#include "compile/hasher.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {
namespace {

// The host code that nvcc generates includes these headers, but none of nvcc's own passes reads them.
constexpr std::string_view stub_headers =
    "#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n"
    "#include <crt/host_runtime.h>\n"
    "#include <fatbinary_section.h>\n";

struct DryRun {
  StringMap variables;  // The environment of nvcc's tools.
  StringMap printed;    // The environment variables that nvcc itself sets.
  std::vector<Strings> commands;
  std::string dependency_file;
};

// nvcc prints some values in quotes, which are not part of the value.
std::string_view without_quotes(std::string_view value) {
  const bool is_quoted = value.starts_with('"') && value.size() > 1 && value.find('"', 1) == value.size() - 1;
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

Result<DryRun> dry_run(const Command& compiler) {
  auto command = compiler;
  command.arguments.insert(command.arguments.begin() + 1, "--dryrun");
  // With several threads, nvcc 12 looks for the output of steps that it did not run, and fails. The last
  // --threads wins, and the number of threads does not affect the object.
  (*command.environment)["NVCC_APPEND_FLAGS"] += " --threads 1";
  const auto answer = TRY(capture_child(command));
  if (answer.status != 0) return fail("nvcc --dryrun failed");

  constexpr std::string_view dependencies = "-- Filter Dependencies -- > ";
  DryRun run{.variables = *compiler.environment};
  for (auto line : split_lines(answer.error)) {
    if (!line.starts_with("#$ ")) continue;
    line.remove_prefix(3);
    const size_t name_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (name_end != std::string_view::npos && line[name_end] == '=') {
      const std::string name(line.substr(0, name_end));
      run.variables[name] = run.printed[name] = without_quotes(line.substr(name_end + 1));
    } else if (line.starts_with(dependencies)) {
      run.dependency_file = line.substr(dependencies.size());
    } else if (!line.starts_with("rm ")) {
      auto words = TRY(shell_words(replace_all(line, "$CICC_PATH", value_or(run.variables, "CICC_PATH"))));
      if (!words.empty()) run.commands.push_back(std::move(words));
    }
  }
  return run;
}

// "file=/tmp/tmpxft_000022e9_00000000-7_k.ptx" becomes "file=-7_k.ptx".
std::string without_temporary_name(const std::string& word) {
  const size_t name = word.find("tmpxft_");
  const size_t end = word.find('-', name);
  return end == std::string::npos ? word : word.substr(0, word.rfind('=', name) + 1) + word.substr(end);
}

void add_device_tool(Plan& plan, const Command& tool) {
  plan.programs.push_back(tool.program);
  const auto& words = tool.arguments;
  for (size_t i = 1; i < words.size(); ++i) {
    const bool names_source = words[i - 1].starts_with("--orig_src_") || words[i].starts_with("--ident=");
    if (!names_source) add_tool_argument(plan, without_temporary_name(words[i]));
  }
}

// These environment variables hold the toolkit's own paths, which differ between cells. The key covers the
// tools and files at those paths instead.
constexpr std::string_view path_settings =
    "_HERE_ _THERE_ TOP CICC_PATH NVVMIR_LIBRARY_DIR LD_LIBRARY_PATH PATH INCLUDES SYSTEM_INCLUDES LIBRARIES";

// Adds environment variables to the key: those that nvcc prints, except for `path_settings`, and the
// undocumented ones that the device tools read. Returns their names and values.
Strings add_tool_variables(Plan& plan, const StringMap& printed) {
  Strings settings;
  for (const auto& [name, value] : plan.variables) {
    const bool is_tool_variable =
        affects_device_tools(name) || (printed.contains(name) && !is_one_of(name, path_settings));
    if (is_tool_variable) append(settings, {name, value});
    if (!value.empty() && (is_tool_variable || is_one_of(name, "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS")))
      add_ingredient(plan.ingredients, Ingredient::variable, name, value);
  }
  append(plan.key_parts, settings);
  return settings;
}

Result<Call> parse_host_call(const Command& host) {
  auto words = Strings(host.arguments.begin() + 1, host.arguments.end());
  std::ranges::replace(words, std::string("-E"), std::string("-c"));
  auto call = parse_gcc_call(words);
  if (!call.refusal.empty()) return fail("for the host compiler, {}", call.refusal);
  if (call.sources.empty() || call.has(Role::dependencies))
    return fail("the host compiler writes extra files");
  return call;
}

Pass make_pass(const Command& host, const Call& call, const std::string& source,
               std::string_view input = {}) {
  auto arguments = call.words_except({Role::compile, Role::input, Role::output});
  append(arguments, {"-E", source});
  return {with_arguments(host, arguments), std::string(input)};
}

bool is_relocatable(const Call& call) {
  return call.has(Role::links_by_name) || is_one_of(call.words({Role::compile}).back(), "-dc --device-c");
}

void add_path_options(Plan& plan) {
  auto options = plan.paths.debug_options();
  if (plan.phases) append(plan.phases->steps.back().command.arguments, options);
  append(options, plan.paths.object.options());
  for (const auto& option : options)
    append(plan.compile.arguments, {"-Xcompiler", fmt::format("'{}'", option)});
  for (size_t i = 0; i < plan.passes.size(); ++i) {
    const bool is_for_device = plan.phases && is_device_pass(*plan.phases, i);
    append(plan.passes[i].command.arguments,
           (is_for_device ? plan.paths.device : plan.paths.object).options());
  }
}

}  // namespace

Result<Plan> plan_nvcc(const Command& compiler, const Call& call, DevicePaths device_paths) {
  if (const auto refusal = nvcc_variable_refusal(*compiler.environment); !refusal.empty()) {
    return fail("{}", refusal);
  }
  auto plan = TRY(start_plan(compiler, call));
  const auto run = TRY(dry_run(plan.compile));
  plan.variables = run.variables;
  auto settings = add_tool_variables(plan, run.printed);
  append(settings, message_settings(plan.variables));
  plan.dependency_file = run.dependency_file;
  const auto libdevice = value_or(run.variables, "NVVMIR_LIBRARY_DIR");
  for (const auto& name : list_directory(libdevice).value_or(Strings{})) {
    plan.data_files.push_back(join_path(libdevice, name));
  }

  std::optional<Call> host_compile;
  std::vector<Command> commands;
  for (const auto& words : run.commands) {
    const auto program = find_program(words[0], value_or(run.variables, "PATH"));
    if (!program) return fail("{} is not on the PATH", words[0]);
    const auto& command = commands.emplace_back(Command{words, run.variables, "", *program});
    if (is_one_of(file_name(words[0]), "cudafe++ cicc ptxas fatbinary")) {
      add_device_tool(plan, command);
      continue;
    }
    const bool is_pass = std::ranges::count(words, "-E") > 0;
    if (host_compile || (!is_pass && std::ranges::count(words, "-c") == 0)) {
      return fail("nvcc runs programs that wheelmill does not know");
    }
    const auto host_call = TRY(parse_host_call(command));
    append(plan.key_parts, host_call.key_words());
    if (is_pass) {
      if (host_call.sources[0] != plan.places.source)
        return fail("nvcc preprocesses a file other than the source");
      append(plan.places.include_directories, host_call.values(Role::include_directory));
      plan.passes.push_back(make_pass(command, host_call, plan.places.source));
      continue;
    }
    plan.dependency_passes = plan.passes.size();
    plan.passes.push_back(make_pass(command, host_call, "-", stub_headers));
    plan.programs.push_back(*program);
    TRY(add_host_compiler(plan, command, host_call, "/dev/null"));
    describe_flags(plan, host_call);
    host_compile = host_call;
  }
  if (!host_compile || plan.dependency_passes == 0 || host_compile->output() != plan.places.output) {
    return fail("wheelmill does not recognise nvcc's steps");
  }

  if (plan.driver_inputs) plan.driver_inputs->push_back(value_or(run.printed, "_HERE_") + "/nvcc.profile");

  // With -G, the tools read and name more files than their commands show.
  const bool is_device_debug = call.has(Role::embeds_paths);
  plan.links_by_path = is_relocatable(call);
  choose_paths(plan, *host_compile, is_device_debug);
  if (!is_device_debug) plan.phases = recognise_phases(commands);
  // nvcc itself gives all of its passes the same options.
  if (!plan.phases || device_paths == DevicePaths::like_host) plan.paths.device = plan.paths.object;
  add_path_options(plan);
  if (plan.phases) {
    plan.phases->settings = std::move(settings);
  } else {
    plan.may_vary = true;
  }
  return plan;
}

}  // namespace wheelmill::compile
