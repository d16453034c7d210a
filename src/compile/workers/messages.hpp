// The messages that move a task from a launcher, through the pool, to a worker.
//
// A launcher opens one connection for each task, and sends a RemoteTask. From then on the pool speaks, and
// the launcher answers. Files are sent only when the pool asks for them, so a queued task takes little of the
// pool's memory. The pool passes files on without unpacking them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "base/text.hpp"

namespace wheelmill::compile {

// The first message of a launcher. Raise the number whenever a type in this file changes.
inline constexpr std::string_view pool_protocol = "wheelmill pool 1";

// The names and SHA-256 digests of a program and of its libraries. The program is first.
using ToolFiles = std::vector<std::pair<std::string, std::string>>;

// What decides when and where a task runs.
struct TaskNeeds {
  uint64_t milliseconds = 0;  // The expected CPU time.
  uint64_t input_bytes = 0;
  uint64_t memory_bytes = 0;
  bool is_memory_measured = false;  // Otherwise `memory_bytes` is only a default.
  std::string kind;                 // Tasks of one kind are expected to need about the same memory.
  std::string build;                // The same for all tasks of one job, or of one `exec`.

  static auto fields(auto& self) {
    return std::tie(self.milliseconds, self.input_bytes, self.memory_bytes, self.is_memory_measured,
                    self.kind, self.build);
  }
};

struct RemoteTask {
  std::string title;    // For reports.
  std::string refusal;  // Why the task cannot move. If it is set, the fields below are not.
  TaskNeeds needs;
  ToolFiles tool;
  Strings arguments;  // Without the program's name.
  StringMap environment;
  std::string directory;  // The working directory. The tool may record its name, but reads nothing there.
  std::string scratch;    // The directory of the inputs and outputs.
  Strings inputs;         // File names in `scratch`.
  Strings outputs;

  static auto fields(auto& self) {
    return std::tie(self.title, self.refusal, self.needs, self.tool, self.arguments, self.environment,
                    self.directory, self.scratch, self.inputs, self.outputs);
  }
};

struct PoolMessage {
  enum class Kind {
    try_here,       // Answer with a bool: whether a CPU became free, so that the launcher runs the task.
    run_here,       // Wait for a CPU, and run the task.
    send_tool,      // Answer with the tool's packed files.
    send_inputs,    // Answer with the packed inputs.
    still_running,  // No answer. It lets the pool notice that the launcher has died.
    succeeded,      // No answer. The other fields are set.
    failed,         // The tool did not succeed on the worker. This means the same as `run_here`.
  };
  Kind kind = Kind::run_here;
  std::string outputs;  // Packed.
  std::string standard_output;
  std::string standard_error;
  uint64_t cpu_milliseconds = 0;
  uint64_t peak_bytes = 0;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.outputs, self.standard_output, self.standard_error, self.cpu_milliseconds,
                    self.peak_bytes);
  }
};

// The launcher's last message, if it ran the task itself.
struct LocalOutcome {
  bool succeeded = false;
  uint64_t peak_bytes = 0;

  static auto fields(auto& self) { return std::tie(self.succeeded, self.peak_bytes); }
};

// The rest are the pool's requests to a worker. Each has its own channel. A channel that fails means that the
// worker was lost or interrupted.

// The worker sends a byte every `pulse_seconds`, for as long as the channel is open.
struct SendPulses {
  static auto fields(auto& /*self*/) { return std::tie(); }
};
inline constexpr double pulse_seconds = 1;

// If the worker lacks the files, it sends an empty message, and the pool sends them packed. The channel's
// result says why the worker cannot run the tool, and is empty if it can.
struct InstallTool {
  ToolFiles tool;

  static auto fields(auto& self) { return std::tie(self.tool); }
};

// After a RemoteTask, the pool sends the packed inputs. The worker sends PoolMessages for the launcher.
using WorkerRequest = std::variant<SendPulses, InstallTool, RemoteTask>;

}  // namespace wheelmill::compile
