// Runs the pool's tasks on a worker, within the limits of that machine's ledger.
//
// A task gets a directory of its own. The worker's paths are replaced by the job's in everything that the
// tool writes, so that the result is the same as on the job's machine.
#pragma once

#include <stop_token>

#include "base/process.hpp"
#include "compile/settings.hpp"
#include "compile/workers/message_stream.hpp"
#include "compile/workers/tool_store.hpp"

namespace wheelmill::compile {

// Several threads may use one Worker at once.
class Worker {
 public:
  // `settings` needs a launcher, a ledger, a log and options. Tasks are run under `directory`.
  Worker(Settings settings, ToolStore tools, std::string directory)
      : settings_(std::move(settings)), tools_(std::move(tools)), directory_(std::move(directory)) {}

  // Answers an encoded WorkerRequest, and returns the result for its channel.
  Result<std::string> answer(std::string_view request, MessageStream& pool,
                             const std::stop_token& stop) const;

 private:
  Result<> check_loads(const ToolFiles& tool) const;
  Result<PoolMessage> run(const RemoteTask& remote, std::string_view inputs,
                          const std::stop_token& stop) const;
  Command confined(const ToolFiles& tool, const std::string& writable, const Strings& arguments) const;

  Settings settings_;
  ToolStore tools_;
  std::string directory_;
};

}  // namespace wheelmill::compile
