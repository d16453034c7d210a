// The plan of a gcc or clang compile.
#include <algorithm>

#include "base/files.hpp"
#include "compile/child.hpp"
#include "compile/plan.hpp"
#include "compile/words.hpp"

namespace wheelmill::compile {
namespace {

// What a specs file, a configuration file or a wrapper may add, and clang does for a header with a .pch.
constexpr std::string_view refused_in_plan =
    "-include-pch -load -fplugin -fpass-plugin -fprofile -ftest-coverage -fmodule-file -fmodules "
    "-fprebuilt-module-path -fdump -fstack-usage -stack-usage-file -gsplit-dwarf -split-dwarf";

Result<std::vector<Strings>> ask_driver(const Command& compiler, const Call& call,
                                        const std::string& source) {
  auto arguments = call.words_except({Role::input, Role::output, Role::include_folder, Role::prefix_map,
                                      Role::dependencies, Role::dependency_file, Role::dependency_target,
                                      Role::phony_targets});
  // -pipe keeps random temporary names out of the answer.
  append(arguments, {"-###", "-pipe", source, "-o", "object.o"});
  const auto answer = TRY(capture_child(with_arguments(compiler, arguments)));
  std::vector<Strings> commands;
  for (const auto line : split_lines(answer.error)) {
    if (line.starts_with(' ') && line != " (in-process)") commands.push_back(TRY(shell_words(line)));
  }
  if (answer.status != 0 || commands.empty() || std::ranges::any_of(commands, &Strings::empty)) {
    return fail("the compiler does not say what it would run");
  }
  return commands;
}

Result<HostCompiler> recognise(const std::vector<Strings>& commands) {
  const auto& first = commands.front();
  if (commands.size() == 1 && first.size() > 1 && first[1] == "-cc1") return HostCompiler::clang;
  const auto last = file_name(commands.back().front());
  if (commands.size() == 2 && is_one_of(file_name(first[0]), "cc1 cc1plus") &&
      (last == "as" || last.ends_with("-as"))) {
    return HostCompiler::gcc;
  }
  return fail("the compiler runs programs that are not known");
}

// Without -c and -o, the preprocessor would give the dependency file and its target other names.
Strings dependency_defaults(const Call& call) {
  Strings words;
  if (!call.has(Role::dependencies)) return words;
  if (!call.has(Role::dependency_file)) append(words, {"-MF", with_extension(call.output(), ".d")});
  if (!call.has(Role::dependency_target)) append(words, {"-MQ", call.output()});
  return words;
}

}  // namespace

Result<HostCompiler> add_host_compiler(Plan& plan, const Command& compiler, const Call& call,
                                       const std::string& source) {
  const auto commands = TRY(ask_driver(compiler, call, source));
  const auto refused = split_words(refused_in_plan);
  for (const auto& command : commands) {
    const auto program = find_program(command[0], value_or(plan.variables, "PATH"));
    if (!program) return fail("{} is not on the PATH", command[0]);
    plan.programs.push_back(*program);
    for (size_t i = 1; i < command.size(); ++i) {
      for (const auto option : refused) {
        if (command[i].starts_with(option)) return fail("the compiler adds {}, which is not cached", option);
      }
      if (command[i - 1] == "-D") {
        plan.facts.push_back(command[i]);
      } else if (command[i] != source && command[i - 1] != "-include") {
        add_tool_argument(plan, command[i]);
      }
    }
  }
  plan.places.toolchain = parent_path(parent_path(real_path(compiler.program).value_or("/")));
  return recognise(commands);
}

Result<Plan> plan_gcc(const Command& compiler, const Call& call) {
  auto plan = TRY(start_plan(compiler, call));
  // A later -x does not apply to the source, as it would where the driver is asked.
  if (call.has(Role::language) && call.words({Role::language, Role::input}).back() != plan.places.source) {
    return fail("the option -x follows its source");
  }
  const auto kind = TRY(add_host_compiler(plan, compiler, call, plan.places.source));
  choose_paths(plan, call);
  append(plan.compile.arguments, plan.paths.options());

  auto pass = call.words_except({Role::compile, Role::output});
  // -dD shows the macros, which the compiler proper still expands in some pragmas.
  append(pass, {"-E", "-dD", kind == HostCompiler::gcc ? "-fpch-preprocess" : "-Qunused-arguments"});
  append(pass, dependency_defaults(call));
  append(pass, plan.paths.options());
  plan.passes.push_back({with_arguments(compiler, pass)});
  return plan;
}

}  // namespace wheelmill::compile
