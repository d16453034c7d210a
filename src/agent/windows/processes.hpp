// Starts a job's programs on Windows, each with its descendants in a job object.
#pragma once

#include <optional>

#include "agent/protocol/protocol.hpp"
#include "agent/windows/win32.hpp"

namespace wheelmill::agent {

// The value of a variable, whatever the case of its name.
std::string variable_in(const StringMap& environment, std::string_view name);
// The first file on the environment's PATH that is `name`, or that with one of the `;`-separated endings.
std::optional<std::string> find_on_path(const std::string& name, const StringMap& environment,
                                        std::string_view endings = ".COM;.EXE");

struct ProcessTree {
  win32::Handle first;
  DWORD group = 0;  // For a console's signals.
  win32::Handle all;
};

// `output` takes its errors too.
Result<ProcessTree> start_tree(const Execute& request, HANDLE output);

// Kills every tree, and lets no other start. They also die with this process.
void end_all_trees();

}  // namespace wheelmill::agent
