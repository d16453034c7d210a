// The programs through which a Windows build reaches the compile cache. They are all copies of the agent,
// which takes its role from its file name. docs/internals/windows.md describes how they work together.
//
//   wheelmill-nvcc.exe      What torch runs as nvcc, through PYTORCH_NVCC.
//   wheelmill-launcher.exe  What CMake puts before nvcc, through CMAKE_CUDA_COMPILER_LAUNCHER.
//   tools/                  What nvcc then runs as cudafe++, cicc and ptxas.
//   path/ninja.exe          Starts the CUDA files of a build together, whatever its -j.
#pragma once

#include <optional>

#include "base/error.hpp"
#include "compile/settings.hpp"

namespace wheelmill::compile {

// Puts the programs and the log into `directory`, and returns the variables that turn on the cache.
// `settings` gets its launcher and its log. CPUs and memory that are 0 become this machine's.
Result<StringMap> install_programs(const std::string& agent, const std::string& directory,
                                   Settings& settings);

// Returns the directory to put first on the PATH, if the environment has the cache and a ninja. Without a
// real ninja, a build must not find ours.
std::optional<std::string> ninja_directory(const StringMap& environment);

// Runs this process in its role. Returns nothing if its name is not one of the above.
std::optional<Result<int>> run_in_role(const Strings& arguments);

// The roles. `arguments` do not include the program's own name.
Result<int> launch_for_torch(const Strings& arguments);
Result<int> launch_nvcc(const Strings& command);
Result<int> forward_tool(const std::string& tool, const Strings& arguments);
Result<int> launch_ninja(const Strings& arguments);

// Returns the environment with this program's own directory taken out of its PATH.
StringMap without_own_directory(StringMap environment);

}  // namespace wheelmill::compile
