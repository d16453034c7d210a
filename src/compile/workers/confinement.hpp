// Keeps a tool that a job sent away from the files, processes and network of the worker's account.
//
// A job chooses the program that it calls cicc, and a worker has no sandbox. Landlock and seccomp need
// neither root nor user namespaces.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::compile {

// Whether the kernel has Landlock. Without it, a confined tool can still reach the account's files.
bool can_confine_files();

// Replaces this process with a program that can write only in `writable`, and read only its own directory and
// the system's libraries besides. It cannot open a socket or start a process. Returns only if that fails.
Error run_confined(const std::string& writable, const Strings& arguments);

}  // namespace wheelmill::compile
