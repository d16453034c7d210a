// One compile in which nvcc itself runs the steps, and hands its device tools to the launcher.
//
// This is how Windows jobs use the cache. The host compiler runs unchanged and uncached. The compile holds a
// CPU for it whenever none of the device tools is running or waiting.
#pragma once

#include <mutex>

#include "compile/intercept/tool_run.hpp"
#include "compile/launcher/context.hpp"
#include "compile/record.hpp"

namespace wheelmill::compile {

class InterceptedCompile {
 public:
  // Waits for a CPU. `source` and `workspace` are absolute paths, and `context` must outlive this object.
  InterceptedCompile(const LaunchContext& context, std::string source, const std::string& workspace);

  // Runs cudafe++, cicc or ptxas, or takes its result from the cache. Several threads may call this at once.
  Captured run_tool(Command command);

  // Says that nvcc runs as the build called it, without the cache.
  void note_unchanged_run(const std::string& reason);
  // Logs the compile, and returns the launcher's exit status.
  int finish(int status);

 private:
  void use_shared_origin(Command& command, CpuSlot& slot);
  std::string agree_on_origin(const std::string& own, CpuSlot& slot);
  Result<Captured> run_front_end(Command command, CpuSlot& slot);
  Result<Captured> run_uncached(Task task, CpuSlot& slot);
  Result<Captured> run_cached(const ToolRun& run, CpuSlot& slot);
  Result<std::optional<Captured>> run_by_key(const ToolRun& run, const std::string& key, CpuSlot& slot);
  Result<Captured> reuse(const ToolRun& run, const Entry& entry, const std::function<void()>& discard,
                         CpuSlot& slot);
  Result<TaskResult> execute(Task task, CpuSlot& slot);
  void note_uncached(const std::string& reason);

  const LaunchContext& context_;
  std::string source_path_;
  LauncherStatus status_;

  std::mutex host_mutex_;  // Guards the next two.
  CpuSlot host_slot_;
  int running_tools_ = 0;

  std::mutex origin_mutex_;
  std::string origin_;  // The path that the tools are told the source has.

  std::mutex record_mutex_;  // Guards the rest.
  Record record_;
  std::string uncached_reason_;
  size_t phases_ = 0;
  size_t reused_phases_ = 0;
  size_t verified_phases_ = 0;
};

}  // namespace wheelmill::compile
