// Starts a job's programs on Windows. Each program runs in its own job object, so that it can be killed
// together with its descendants.
#pragma once

#include <optional>

#include "agent/protocol/protocol.hpp"
#include "agent/windows/win32.hpp"

namespace wheelmill::agent {

// Returns the value of an environment variable. The name is case-insensitive.
std::string variable_in(const StringMap& environment, std::string_view name);
// Searches the environment's PATH for `name` with one of the `;`-separated extensions in `endings`. `name`
// may already have the extension.
std::optional<std::string> find_on_path(const std::string& name, const StringMap& environment,
                                        std::string_view endings = ".COM;.EXE");

struct ProcessTree {
  win32::Handle first;
  DWORD group = 0;  // The process group that receives Ctrl-Break.
  win32::Handle all;
};

// `output` receives both standard output and standard error.
Result<ProcessTree> start_tree(const Execute& request, HANDLE output);

// Kills all process trees and prevents new ones. The trees are also killed when this process exits.
void end_all_trees();

}  // namespace wheelmill::agent
