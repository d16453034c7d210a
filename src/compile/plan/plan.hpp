// What a compile will do, learnt from its driver: gcc's and clang's -###, and nvcc's --dryrun.
//
// Asking shows what a command line hides: the tools behind the driver, -march=native resolved, and the
// options that variables, specs and wrappers add.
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
  Command compile;           // The build's call, with the paths mapped.
  std::vector<Pass> passes;  // Between them they read every file that the compile does.
  Strings facts;             // The arguments and variables that matter, free of the cell's paths.
  Strings programs;          // Everything that the compile runs.
  Strings data_files;        // What those read besides the source and its headers.
  StringMap variables;       // What they run with.
  Places places;
  PathNames paths;
  bool has_debug_information = false;
  // Global symbols are named after the source's path, as in relocatable device code. A copy of the file at
  // another path may be linked into the same program, and so must get other names.
  bool links_by_path = false;
  std::vector<Argument> own_mappings;  // The build's -ffile-prefix-map and the like.
  // gcc's and clang's pass writes the dependency file. For nvcc it is made from the files of the first
  // `dependency_passes`.
  std::string dependency_file;
  size_t dependency_passes = 0;
  Ingredients ingredients;       // The flags and variables again, for people.
  std::optional<Phases> phases;  // What can be run in place of `compile`.
  bool may_vary = false;         // Two runs of it need not give the same object.
};

// The call has no refusal, and `compiler` is all of it. An error says why it cannot be cached after all.
Result<Plan> plan_gcc(const Command& compiler, const Call& call);
// Device code normally gets the project's paths mapped, so that checkouts share it. With `like_host`, it sees
// the same paths as host code does.
enum class DevicePaths { mapped, like_host };
Result<Plan> plan_nvcc(const Command& compiler, const Call& call, DevicePaths device_paths);

// What the two are made of.

// Checks the files and variables of the call, and notes those that matter.
Result<Plan> start_plan(const Command& compiler, const Call& call);
enum class HostCompiler { gcc, clang, clang_for_hip };
// Adds what gcc or clang will run for the call, were `source` its input.
Result<HostCompiler> add_host_compiler(Plan& plan, const Command& compiler, const Call& call,
                                       const std::string& source);
// Adds the argument of a tool. A path counts by the bytes of the file there, if any, not by its name.
void add_tool_argument(Plan& plan, const std::string& word);
// Notes the call's flags among the ingredients.
void describe_flags(Plan& plan, const Call& call);
// The variables that change a compiler's messages, as names and values.
Strings message_settings(const StringMap& variables);
// The same in every cell for one source, and different for any other. It needs the paths chosen.
std::string source_identity(const Plan& plan);
// Likewise for one source and output.
std::string object_identity(const Plan& plan);
// Maps the paths, unless the host compiler's call needs them as they are or `keep` is set. Set
// `links_by_path` first.
void choose_paths(Plan& plan, const Call& host_call, bool keep = false);

}  // namespace wheelmill::compile
