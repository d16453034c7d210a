// Makes the Plan for a gcc or clang compile, from the commands that the driver prints with -###.
#include <algorithm>

#include "base/files.hpp"
#include "compile/args/words.hpp"
#include "compile/child.hpp"
#include "compile/hasher.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {
namespace {

// Options that prevent caching even though the build did not pass them. A specs file, a configuration file or
// a wrapper may add them. clang adds -include-pch for a header that has a .pch file.
constexpr std::string_view refused_in_plan =
    "-include-pch -load -fplugin -fpass-plugin -fprofile -ftest-coverage -fmodule-file -fmodules "
    "-fprebuilt-module-path -fdump -fstack-usage -stack-usage-file -gsplit-dwarf -split-dwarf";

bool has_option(const Call& call, std::string_view name) {
  return std::ranges::find(call.arguments, name, &Argument::name) != call.arguments.end();
}

// gcc finds each module that a source imports or exports through its mapper. If the mapper is a file that
// lists no module, then a source that uses one fails to compile. Returns that file.
Result<std::string> empty_module_map(const Call& call) {
  std::string path;
  for (const auto& argument : call.arguments) {
    if (argument.name == "-fmodule-mapper=") path = argument.value;
  }
  // These characters make the mapper a program, a socket or a part of a file.
  if (path.find_first_of("|=<>:?") != std::string::npos || !is_file(path))
    return fail("the option -fmodules-ts is cached only with a module map file");
  const auto text = TRY(read_file(path));
  for (const auto line : split_lines(text)) {
    if (!line.empty() && !line.starts_with("$root ")) return fail("the source uses a C++ module");
  }
  return path;
}

struct DriverAnswer {
  std::vector<Strings> commands;
  Strings inputs;  // gcc's specs files, and the directories in which it looks for them and for its programs.
};

void add_driver_inputs(std::string_view line, Strings& inputs) {
  if (line.starts_with("COMPILER_PATH=") || line.starts_with("LIBRARY_PATH=")) {
    for (const auto directory : split(line.substr(line.find('=') + 1), ':'))
      inputs.insert(inputs.end(), {std::string(directory), join_path(directory, "specs")});
  }
  // The words of "Reading specs from PATH" depend on the language.
  if (line.contains("specs") && line.contains(" /") && !line.contains('='))
    inputs.emplace_back(line.substr(line.find(" /") + 1));
}

Result<DriverAnswer> ask_driver(const Command& compiler, const Call& call, const std::string& source) {
  auto arguments = call.words_except({Role::input, Role::output, Role::include_directory, Role::prefix_map,
                                      Role::dependencies, Role::dependency_file, Role::dependency_target,
                                      Role::phony_targets});
  // -pipe keeps random temporary names out of the answer.
  append(arguments, {"-###", "-pipe", source, "-o", "object.o"});
  const auto answer = TRY(capture_child(with_arguments(compiler, arguments)));
  std::vector<Strings> commands;
  Strings inputs;
  for (const auto& argument : call.arguments) {
    if (argument.name == "-B") inputs.push_back(argument.value);
  }
  for (const auto line : split_lines(answer.error)) {
    add_driver_inputs(line, inputs);
    if (line.starts_with(' ') && line != " (in-process)") commands.push_back(TRY(shell_words(line)));
  }
  if (answer.status != 0 || commands.empty() || std::ranges::any_of(commands, &Strings::empty)) {
    return fail("the compiler did not list its commands for -###");
  }
  return DriverAnswer{std::move(commands), std::move(inputs)};
}

// A HIP compile runs clang and the linker for each GPU, then the bundler, and then clang for the host.
bool is_hip_pipeline(const std::vector<Strings>& commands) {
  return std::ranges::count(commands.front(), "amdgcn-amd-amdhsa") > 0 &&
         std::ranges::all_of(commands, [](const Strings& command) {
           return (command.size() > 1 && command[1] == "-cc1") ||
                  is_one_of(file_name(command[0]), "lld ld.lld clang-offload-bundler");
         });
}

Result<HostCompiler> recognise(const std::vector<Strings>& commands) {
  const auto& first = commands.front();
  if (commands.size() == 1 && first.size() > 1 && first[1] == "-cc1") return HostCompiler::clang;
  if (is_hip_pipeline(commands)) return HostCompiler::clang_for_hip;
  const auto last = file_name(commands.back().front());
  if (commands.size() == 2 && is_one_of(file_name(first[0]), "cc1 cc1plus") &&
      (last == "as" || last.ends_with("-as"))) {
    return HostCompiler::gcc;
  }
  return fail("the compiler runs programs that wheelmill does not know");
}

// Without -c and -o, the preprocessor would give the dependency file and its target other names.
Strings dependency_defaults(const Call& call) {
  Strings words;
  if (!call.has(Role::dependencies)) return words;
  if (has_option(call, "-fdeps-format=p1689r5")) {
    append(words, {"-fdeps-file=" + with_extension(call.output(), ".ddi"),
                   "-fdeps-target=" + with_extension(call.output(), ".o")});
  }
  if (!call.has(Role::dependency_file)) append(words, {"-MF", with_extension(call.output(), ".d")});
  if (!call.has(Role::dependency_target)) append(words, {"-MQ", call.output()});
  return words;
}

// Returns the flags of one preprocessor pass for each GPU. With -E the driver would run all of the passes
// itself, but the way it joins their output depends on its version.
Result<std::vector<Strings>> hip_device_flags(const Call& call) {
  Strings common;
  Strings targets;
  for (const auto& argument : call.arguments) {
    if (is_one_of(argument.name, "--offload-arch= --amdgpu-target=")) {
      for (const auto target : split(argument.value, ',')) targets.emplace_back(target);
    } else if (argument.role != Role::compile && argument.role != Role::output) {
      append(common, Call{{argument}}.words_except({Role::dependencies, Role::dependency_file,
                                                    Role::dependency_target, Role::phony_targets}));
    }
  }
  if (targets.empty() || std::ranges::count(targets, "native") > 0)
    return fail("the call names no GPU architecture");
  std::vector<Strings> passes;
  for (const auto& target : targets) {
    append(passes.emplace_back(common), {"--cuda-device-only", "--offload-arch=" + target});
  }
  return passes;
}

}  // namespace

Result<HostCompiler> add_host_compiler(Plan& plan, const Command& compiler, const Call& call,
                                       const std::string& source) {
  const bool allows_modules = has_option(call, "-fmodules-ts");
  if (allows_modules) plan.data_files.push_back(TRY(empty_module_map(call)));
  const auto [commands, inputs] = TRY(ask_driver(compiler, call, source));
  const auto refused = split_words(refused_in_plan);
  for (const auto& command : commands) {
    const auto program = find_program(command[0], value_or(plan.variables, "PATH"));
    if (!program) return fail("{} is not on the PATH", command[0]);
    plan.programs.push_back(*program);
    for (size_t i = 1; i < command.size(); ++i) {
      if (allows_modules && command[i] == "-fmodules-ts") continue;
      for (const auto option : refused) {
        if (command[i].starts_with(option)) return fail("the compiler adds {}, which is not cached", option);
      }
      if (command[i - 1] == "-D") {
        plan.key_parts.push_back(command[i]);
      } else if (command[i] != source && command[i - 1] != "-include" && !command[i].starts_with("-cuid=")) {
        add_tool_argument(plan, command[i]);
      }
    }
  }
  plan.places.toolchain = parent_path(parent_path(real_path(compiler.program).value_or("/")));
  const auto kind = TRY(recognise(commands));
  plan.names_types_by_path = kind != HostCompiler::gcc;
  if (kind == HostCompiler::gcc) plan.driver_inputs = inputs;
  return kind;
}

Result<Plan> plan_gcc(const Command& compiler, const Call& call) {
  auto plan = TRY(start_plan(compiler, call));
  // An -x after the source does not apply to it. But `ask_driver` puts the source last, where the -x would
  // apply.
  if (call.has(Role::language) && call.words({Role::language, Role::input}).back() != plan.places.source) {
    return fail("the option -x follows the source file");
  }
  const auto kind = TRY(add_host_compiler(plan, compiler, call, plan.places.source));
  const bool is_hip = kind == HostCompiler::clang_for_hip;
  plan.links_by_path = std::ranges::count(call.words({Role::links_by_name}), "-fgpu-rdc") > 0;
  choose_paths(plan, call);
  auto added = plan.paths.debug_options();
  append(added, plan.paths.object.options());
  std::vector<Strings> passes{call.words_except({Role::compile, Role::output})};
  append(passes[0], dependency_defaults(call));
  if (is_hip) {
    // clang's own compilation unit id would also hash the paths that differ between Pythons.
    if (!has_option(call, "-cuid=")) {
      const auto id = Hasher().add(object_identity(plan)).add(plan.paths.location).add_all(call.key_words());
      added.push_back("-cuid=" + id.digest().substr(0, 16));
    }
    passes[0].emplace_back("--cuda-host-only");
    for (auto& flags : TRY(hip_device_flags(call))) passes.push_back(std::move(flags));
  }
  append(plan.compile.arguments, added);
  for (auto& pass : passes) {
    // -dD keeps the macro definitions, because the compiler still expands macros in some pragmas after
    // preprocessing.
    append(pass, {"-E", "-dD", kind == HostCompiler::gcc ? "-fpch-preprocess" : "-Qunused-arguments"});
    if (is_hip) append(pass, {"-o", "-"});
    append(pass, added);
    plan.passes.push_back({with_arguments(compiler, pass)});
  }
  return plan;
}

}  // namespace wheelmill::compile
