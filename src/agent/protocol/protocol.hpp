// The messages between the engine and an agent. They all use one byte stream, so a job can run wherever a
// command's standard input and output can reach: locally, in a container, or through srun or ssh.
//
// The engine sends `protocol_name` and a JobSpec. The outer agent reports Progress, isolates the job and
// starts the inner agent, which replies with a JobPlace. After that, each Request gets its own channel. The
// agent opens channels only for connections to a tunnel. When the engine disconnects, the job's processes and
// files are removed. An agent that cannot start prints the reason on standard error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "agent/protocol/job_spec.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

// Increase the number whenever a type in this file or in job_spec.hpp changes.
inline constexpr std::string_view protocol_name = "wheelmill-agent protocol 12";

// A status report that the outer agent sends while the job is starting.
struct Progress {
  enum class Kind {
    waiting,   // `text` says what the job is waiting for.
    admitted,  // Sent once, when the job leaves its queue. `text` is the machine's name.
    working,   // `text` holds lines for the log.
  };
  Kind kind = Kind::working;
  std::string text;
  bool is_root = false;  // With `admitted`: whether the agent runs as root.

  static auto fields(auto& self) { return std::tie(self.kind, self.text, self.is_root); }
};

using Greeting = std::variant<Progress, JobPlace>;

// The environment variable that holds a copy of a step's PATH. The job's profile restores PATH from it in
// login shells.
inline constexpr std::string_view login_path_variable = "WHEELMILL_PATH";

// Runs a program. The channel carries its standard output and standard error, interleaved. Files are sent in
// the same request, so that a step costs one round trip. If an argument or an environment variable is a
// single path in JobPlace's form, the agent converts it to the system's native form.
struct Execute {
  Strings arguments;
  StringMap environment;
  std::string directory;
  StringMap write_before;  // Files to write before the program starts: maps a path to its contents.
  Strings take_after;      // Files to read and remove afterwards. A missing file reads as empty.
  // Windows only: text to append to the command line without quoting. Each Windows program splits its own
  // command line, and some use different rules.
  std::string unquoted;

  static auto fields(auto& self) {
    return std::tie(self.arguments, self.environment, self.directory, self.write_before, self.take_after,
                    self.unquoted);
  }
};

// The result of Execute.
struct Exit {
  int status = 0;
  Strings taken;

  static auto fields(auto& self) { return std::tie(self.status, self.taken); }
};

struct TerminalSize {
  uint16_t rows = 0;
  uint16_t columns = 0;

  bool operator==(const TerminalSize&) const = default;
  static auto fields(auto& self) { return std::tie(self.rows, self.columns); }
};

// Runs an interactive program. The channel carries its input and output, and the result is its exit status as
// decimal text. When the agent ends its data, the engine must end its own. A separate TerminalSize request
// resizes the terminal.
struct Interact {
  Strings arguments;
  StringMap environment;
  std::string directory;
  std::optional<TerminalSize> size;  // If not set, the program gets pipes instead of a terminal.

  static auto fields(auto& self) {
    return std::tie(self.arguments, self.environment, self.directory, self.size);
  }
};

// Keeps the job's files when it ends. The inner agent passes this to the outer agent through its exit status.
struct LeaveFiles {
  static auto fields(auto& /*self*/) { return std::tie(); }
};
inline constexpr int leave_files_status = 75;

// Tells the agent that the engine is still connected. See `JobSpec::connection_timeout_seconds`.
struct Heartbeat {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

// Writes the channel's data to a file, and creates the file's parent directories.
struct WriteFile {
  std::string path;
  uint32_t mode = 0666;

  static auto fields(auto& self) { return std::tie(self.path, self.mode); }
};

// Sends a file as the channel's data.
struct ReadFile {
  std::string path;

  static auto fields(auto& self) { return std::tie(self.path); }
};

// These two copy many files at once. file_batch.hpp describes the channel's data.
struct WriteFiles {
  Strings paths;
  bool keeps_times = false;

  static auto fields(auto& self) { return std::tie(self.paths, self.keeps_times); }
};

struct ReadFiles {
  Strings paths;

  static auto fields(auto& self) { return std::tie(self.paths); }
};

// Returns the Strings from `find_files` in base/glob.hpp.
struct FindFiles {
  std::string patterns;
  std::string directory;
  std::string home;
  bool hidden = true;

  static auto fields(auto& self) { return std::tie(self.patterns, self.directory, self.home, self.hidden); }
};

// Returns the Strings from `find_paths` in agent/inner/paths.hpp.
struct FindPaths {
  std::string patterns;
  std::string directory;
  std::string home;

  static auto fields(auto& self) { return std::tie(self.patterns, self.directory, self.home); }
};

// Creates a directory. If `empty` is set, also removes its contents.
struct MakeDirectory {
  std::string path;
  bool empty = false;

  static auto fields(auto& self) { return std::tie(self.path, self.empty); }
};

// Locks a file against other jobs, and sends one byte once it has the lock. The lock is held as long as the
// channel exists.
struct Lock {
  std::string path;

  static auto fields(auto& self) { return std::tie(self.path); }
};

// Listens on a free port of the job's 127.0.0.1 and on a Unix socket, and replies with a Listening. The agent
// listens as long as the channel exists. For each connection, the agent opens a new channel with a Listen as
// its request. That channel carries bytes in both directions, and the engine closes it.
struct Listen {
  uint32_t tunnel = 0;  // Chosen by the engine, to tell its tunnels apart.
  // Set by the agent for a connection to the Unix socket, which accepts only the job's user.
  bool by_socket = false;
  // Where to make the Unix socket. Unlike the default, a path can be mounted in a container.
  std::string socket_path;
  // Each connection costs the engine a thread and a channel's buffer. Further connections wait in the
  // kernel's listen queue.
  int max_connections = 64;

  static auto fields(auto& self) {
    return std::tie(self.tunnel, self.by_socket, self.socket_path, self.max_connections);
  }
};

struct Listening {
  uint16_t port = 0;
  std::string socket;  // The socket's path, or "@" and its name in the abstract namespace.

  static auto fields(auto& self) { return std::tie(self.port, self.socket); }
};

// Returns a compile::Activity: the job's current compiles and memory use.
struct ReadActivity {
  std::string compile_log;
  uint64_t offset = 0;  // How many bytes of the log the engine has already read.

  static auto fields(auto& self) { return std::tie(self.compile_log, self.offset); }
};

// An encoded compile::WorkerRequest.
struct WorkerCall {
  std::string request;

  static auto fields(auto& self) { return std::tie(self.request); }
};

using Request =
    std::variant<Execute, WriteFile, ReadFile, FindFiles, FindPaths, MakeDirectory, Lock, Listen, Interact,
                 TerminalSize, LeaveFiles, Heartbeat, ReadActivity, WriteFiles, ReadFiles, WorkerCall>;

}  // namespace wheelmill::agent
