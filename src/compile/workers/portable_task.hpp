// Describes a run of cicc or ptxas so that another machine gives the same bytes.
//
// The tools read only their declared inputs, but a line table records two more things: cicc writes the name
// of its working directory, and ptxas writes the time and size of each source file. So those go with the
// task.
#pragma once

#include <string>

#include "compile/executor/task.hpp"
#include "compile/workers/messages.hpp"

namespace wheelmill::compile {

struct PortableTask {
  RemoteTask remote;   // Its title and its needs are not filled in.
  Strings tool_paths;  // In the order of `remote.tool`.
};

// `task` must declare its files. An error says why it has to run on the job's machine.
Result<PortableTask> make_portable(const Task& task, const std::string& digest_cache);

Result<std::string> pack_tool(const PortableTask& task);
Result<std::string> pack_inputs(const PortableTask& task);

// Adds the time and size of each source file to its `.file` directive. ptxas then does not look at the file.
Result<std::string> with_source_times(std::string_view ptx);

}  // namespace wheelmill::compile
