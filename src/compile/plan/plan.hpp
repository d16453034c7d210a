// The plan of a compile: what it will run and read. The launcher finds this out by asking the compiler
// driver, with -### for gcc and clang, and with --dryrun for nvcc.
//
// The driver's answer shows what the command line hides: the tools behind the driver, what -march=native
// means on this machine, and the options that environment variables, specs files and wrappers add.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/process.hpp"
#include "compile/args/call.hpp"
#include "compile/key/ingredients.hpp"
#include "compile/plan/path_names.hpp"
#include "compile/plan/phases.hpp"

namespace wheelmill::compile {

// A run of the preprocessor, which writes to standard output.
struct Pass {
  Command command;
  std::string input;
};

struct Plan {
  Command compile;           // The build's call, with response files read and the paths mapped.
  std::vector<Pass> passes;  // Together these read every file that the compile reads.
  Strings key_parts;         // The arguments and environment variables for the key, without the cell's paths.
  Strings programs;          // Everything that the compile runs.
  Strings data_files;        // The files that those programs read, apart from the source and its headers.
  Strings tool_directories;  // The directories that the drivers name to those programs.
  // The files and directories that decide which programs the drivers run, apart from PATH and the programs'
  // own directories. They are not known for clang.
  std::optional<Strings> driver_inputs;
  StringMap variables;  // The environment of those programs.
  Places places;
  PathNames paths;
  bool has_debug_information = false;
  bool names_types_by_path = false;  // clang calls a lambda's type "(lambda at /src/a.cc:3:9)".
  // Global symbols are named after the source's path, as in relocatable device code. A copy of the file at
  // another path may be linked into the same program, and so must get other names.
  bool links_by_path = false;
  std::vector<Argument> own_mappings;  // The build's -ffile-prefix-map and the like.
  // These two are only for nvcc, whose dependency file lists the files of the first `dependency_passes`
  // passes. With gcc and clang, the preprocessor pass writes the dependency file itself.
  std::string dependency_file;
  size_t dependency_passes = 0;
  Ingredients ingredients;       // The flags and environment variables, for `cache explain`.
  std::optional<Phases> phases;  // nvcc's steps, if the launcher can run them in place of `compile`.
  bool may_vary = false;         // Two runs of this compile may give different objects.
};

// `compiler` is the whole command, and `call` is its parsed form, which must have no refusal. An error says
// why the compile cannot be cached after all.
Result<Plan> plan_gcc(const Command& compiler, const Call& call);
// Device code normally sees the project's paths mapped to fixed names, so that different checkouts can share
// it. With `like_host`, it sees the same paths as host code.
enum class DevicePaths { mapped, like_host };
Result<Plan> plan_nvcc(const Command& compiler, const Call& call, DevicePaths device_paths);

// The rest is shared by `plan_gcc` and `plan_nvcc`.

// Checks the call's files and environment variables, and records the ones that affect the result.
Result<Plan> start_plan(const Command& compiler, const Call& call);
enum class HostCompiler { gcc, clang, clang_for_hip };
// Adds the programs and arguments that gcc or clang would run for the call if `source` were its input.
Result<HostCompiler> add_host_compiler(Plan& plan, const Command& compiler, const Call& call,
                                       const std::string& source);
// Adds one argument of a tool. For a path, the key covers the contents of the file, if there is one, and not
// its name.
void add_tool_argument(Plan& plan, const std::string& word);
// Adds the call's flags to the plan's ingredients.
void describe_flags(Plan& plan, const Call& call);
// Returns the names and values of the environment variables that change a compiler's messages.
Strings message_settings(const StringMap& variables);
// Returns a digest that identifies the source file, and is the same in every cell. Call `choose_paths` first.
std::string source_identity(const Plan& plan);
// Like `source_identity`, but it also covers the output's name.
std::string object_identity(const Plan& plan);
// Chooses the path mappings. Nothing is mapped if `keep` is set, or if the host compiler's call needs the
// real paths. Set `links_by_path` first.
void choose_paths(Plan& plan, const Call& host_call, bool keep = false);

}  // namespace wheelmill::compile
