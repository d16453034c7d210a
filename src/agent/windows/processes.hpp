// Starts a job's programs on Windows. Each program runs in its own job object, so that it can be killed
// together with its descendants.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "base/windows/process.hpp"

namespace wheelmill::agent {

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
