// The plan of an nvcc compile: a pass for the host and for each architecture, the device tools, and the
// host compiler on what they generate.
#include <algorithm>

#include "base/files.hpp"
#include "compile/child.hpp"
#include "compile/hash.hpp"
#include "compile/plan.hpp"
#include "compile/words.hpp"

namespace wheelmill::compile {
namespace {

// The host code that nvcc generates includes these, and no pass of nvcc's reads them.
constexpr std::string_view stub_headers =
    "#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n"
    "#include <crt/host_runtime.h>\n"
    "#include <fatbinary_section.h>\n";

struct DryRun {
  StringMap variables;
  std::vector<Strings> commands;
  std::string dependency_file;
};

Result<DryRun> dry_run(const Command& compiler) {
  auto command = compiler;
  command.arguments.insert(command.arguments.begin() + 1, "--dryrun");
  // With several threads, nvcc 12 looks for the output of steps that it did not run, and fails. The last
  // value wins, and the number makes no difference to the object.
  (*command.environment)["NVCC_APPEND_FLAGS"] += " --threads 1";
  const auto answer = TRY(capture_child(command));
  if (answer.status != 0) return fail("nvcc does not say what it would run");

  constexpr std::string_view dependencies = "-- Filter Dependencies -- > ";
  DryRun run{.variables = *compiler.environment};
  for (auto line : split_lines(answer.error)) {
    if (!line.starts_with("#$ ")) continue;
    line.remove_prefix(3);
    const size_t name_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (name_end != std::string_view::npos && line[name_end] == '=') {
      run.variables[std::string(line.substr(0, name_end))] = line.substr(name_end + 1);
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

// The device tools have undocumented variables, which nvcc's commands would not show.
Strings add_tool_variables(Plan& plan) {
  Strings settings;
  for (const auto& [name, value] : plan.variables) {
    const bool is_a_tools = is_one_of(name.substr(0, name.find('_')), "CUDAFE LIBNVVM NVVM OCG PTXAS");
    if (is_a_tools) append(settings, {name, value});
    if (!value.empty() && (is_a_tools || is_one_of(name, "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS")))
      add_ingredient(plan.ingredients, Ingredient::variable, name, value);
  }
  append(plan.facts, settings);
  return settings;
}

Result<Call> parse_host_call(const Command& host) {
  auto words = Strings(host.arguments.begin() + 1, host.arguments.end());
  std::ranges::replace(words, std::string("-E"), std::string("-c"));
  auto call = parse_gcc_call(words);
  if (!call.refusal.empty()) return fail("for the host compiler, {}", call.refusal);
  if (call.sources.empty() || call.has(Role::dependencies))
    return fail("the host compiler writes other files");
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

// With relocatable device code, two objects made from one path cannot be linked together. Only a marked
// project tells a second copy of a file in it from the same file in another cell.
bool needs_own_path(const Call& call, const Places& places) {
  return is_relocatable(call) && !find_project(places).is_marked;
}

// Objects that are linked by these names must differ in them, even if one output's name serves for both.
std::string seed_for(const Plan& plan, const Call& call) {
  Hasher hasher;
  hasher.add(object_identity(plan));
  for (const auto& argument : call.arguments) {
    if (is_relocatable(call) && is_one_of(argument.name, "-D --define-macro")) hasher.add(argument.value);
  }
  return hasher.digest().substr(0, 8);
}

}  // namespace

Result<Plan> plan_nvcc(const Command& compiler, const Call& call) {
  if (const auto refusal = nvcc_variable_refusal(*compiler.environment); !refusal.empty()) {
    return fail("{}", refusal);
  }
  auto plan = TRY(start_plan(compiler, call));
  const auto run = TRY(dry_run(compiler));
  plan.variables = run.variables;
  auto settings = add_tool_variables(plan);
  append(settings, message_settings(plan.variables));
  plan.dependency_file = run.dependency_file;
  const auto libdevice = value_or(run.variables, "NVVMIR_LIBRARY_DIR");
  for (const auto& name : list_folder(libdevice).value_or(Strings{})) {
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
      return fail("nvcc runs programs that are not known");
    }
    const auto host_call = TRY(parse_host_call(command));
    append(plan.facts, host_call.key_words());
    if (is_pass) {
      if (host_call.sources[0] != plan.places.source) return fail("nvcc preprocesses a file of its own");
      append(plan.places.include_folders, host_call.values(Role::include_folder));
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
    return fail("nvcc's steps are not known");
  }

  choose_paths(plan, *host_compile, call.has(Role::embeds_paths) || needs_own_path(call, plan.places));
  for (const auto& option : plan.paths.options()) {
    append(plan.compile.arguments, {"-Xcompiler", fmt::format("'{}'", option)});
    for (auto& pass : plan.passes) pass.command.arguments.push_back(option);
  }

  // With -G, the tools read and name more files than their commands show.
  if (!call.has(Role::embeds_paths)) plan.phases = recognise_phases(commands);
  if (plan.phases) {
    plan.phases->settings = std::move(settings);
    plan.phases->seed = seed_for(plan, call);
  } else {
    plan.may_vary = true;
  }
  return plan;
}

}  // namespace wheelmill::compile
