// Finds and starts programs on Windows. process.cpp also implements the first three functions of
// base/process.hpp.
#pragma once

#include <optional>

#include "base/process.hpp"
#include "base/windows/win32.hpp"

namespace wheelmill::win32 {

// Returns the value of an environment variable. The name is case-insensitive.
std::string variable_in(const StringMap& environment, std::string_view name);
// Sets an environment variable, under the spelling that its name already has.
void set_variable(StringMap& environment, std::string_view name, std::string value);

// Searches the environment's PATH for `name` with one of the `;`-separated extensions in `endings`. `name`
// may already have the extension.
std::optional<std::string> find_on_path(const std::string& name, const StringMap& environment,
                                        std::string_view endings = ".COM;.EXE");

// Splits a command line as Microsoft's C runtime does.
Strings split_command_line(std::string_view line);

struct NewProcess {
  std::string command_line;
  StringMap environment;  // A value that is one path of the form "/C:/a" is converted.
  std::string directory;  // If empty, it is inherited.
  HANDLE input = nullptr;
  HANDLE output = nullptr;
  HANDLE error = nullptr;
  DWORD flags = 0;
};

struct SuspendedProcess {
  Handle process;
  Handle thread;
  DWORD id = 0;
};

// The process inherits only its three streams. `name` is for error messages.
Result<SuspendedProcess> create_suspended(const NewProcess& wanted, const std::string& name);
// Says whether the processes in a job object are killed when its last handle is closed.
void set_kill_on_close(HANDLE job, bool kills);

}  // namespace wheelmill::win32
