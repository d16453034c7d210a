// The agent's only calls into the `compile` library. The agent for macOS links no_compiles.cpp instead of
// compiles.cpp, and the one for Windows has windows/compiles.cpp.
#pragma once

#include <thread>

#include "agent/protocol/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

struct Layout;

// Adds the environment variables that send the job's compiler calls to the launcher.
void share_compiles(const JobSpec& spec, const Layout& layout, JobPlace& place);

// Returns the encoded reply to a ReadActivity request.
Result<std::string> read_compiles(const ReadActivity& request);

// Makes Ctrl-Z on `wheelmill run` suspend the job too, until the returned thread is destroyed.
//
// A job has its own session, so the terminal's signals do not reach it. It would keep compiling, and keep its
// CPUs, while the shell says "Stopped". So the outer agent watches its parent, and stops its descendants
// while the parent is stopped. On an SSH host or a Slurm node the parent is not the engine, and the job
// continues.
std::jthread suspend_job_with_engine();

// Returns the process and its descendants.
std::vector<int> processes_under(int process);

Result<int> launch_compiler(const Strings& arguments);

// Runs the pool's tasks under `directory` until the engine disconnects. Returns only if it cannot start.
Result<int> serve_as_worker(const JobSpec& spec, const std::string& directory, const std::string& ledger);
// Replaces this process with a tool of such a task. See compile/workers/confinement.hpp.
Result<int> run_confined_tool(const std::string& writable, const Strings& arguments);

// Trims an object cache. Returns a line that says what was removed, if anything was.
std::string evict_objects(const std::string& objects, const SweepLimits& limits);

}  // namespace wheelmill::agent
