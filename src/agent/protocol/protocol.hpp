// What the engine and an agent say to each other.
//
// The engine sends `protocol_name` and a JobSpec. The outer agent tells of its Progress, builds the job's
// isolation and starts the inner agent, which answers with a JobPlace. Then each Request gets a channel of
// its own; the agent opens channels only for the connections to a tunnel. When the engine hangs up, the job's
// processes and files go. An agent that cannot start says why on standard error.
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

// Raise the number with any change to the types of this file and of job_spec.hpp.
inline constexpr std::string_view protocol_name = "wheelmill-agent protocol 10";

// What the outer agent says while the job is not yet ready.
struct Progress {
  enum class Kind {
    waiting,   // For what the text names.
    admitted,  // To the machine that the text names. It comes once, when the job leaves its queue.
    working,   // The text is lines for the log.
  };
  Kind kind = Kind::working;
  std::string text;

  static auto fields(auto& self) { return std::tie(self.kind, self.text); }
};

using Greeting = std::variant<Progress, JobPlace>;

// Set to a step's PATH, which the job's profile restores in login shells.
inline constexpr std::string_view login_path_variable = "WHEELMILL_PATH";

// Runs a program. The channel carries its output and errors, mixed as they were written. Files travel in
// the same request, so that a step costs one round trip. An argument or a variable that is one path of
// JobPlace's form reaches the program as its system spells it.
struct Execute {
  Strings arguments;
  StringMap environment;
  std::string directory;
  StringMap write_before;  // Path to contents.
  Strings take_after;      // Files to read and remove; a missing one reads as empty.
  // On Windows, where each program splits its own command line: what follows `arguments` there, as it is.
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

// Runs a program for a person. The channel carries its input and output, and the result is its status in
// decimal. When the agent ends its data, so must the engine. A TerminalSize by itself resizes the terminal.
struct Interact {
  Strings arguments;
  StringMap environment;
  std::string directory;
  std::optional<TerminalSize> size;  // Without it, there is no terminal.

  static auto fields(auto& self) {
    return std::tie(self.arguments, self.environment, self.directory, self.size);
  }
};

// The job's files are to stay when it ends. The inner agent tells the outer one by its exit status.
struct LeaveFiles {
  static auto fields(auto& /*self*/) { return std::tie(); }
};
inline constexpr int leave_files_status = 75;

// The engine is still there. With a JobSpec's `patience_seconds`, a job that hears none for so long ends.
struct Heartbeat {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

// Makes a file, and its directories, from the channel's data.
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

// Gives the Strings of base/glob.hpp's find_files.
struct FindFiles {
  std::string patterns;
  std::string directory;
  std::string home;
  bool hidden = true;

  static auto fields(auto& self) { return std::tie(self.patterns, self.directory, self.home, self.hidden); }
};

// Gives the Strings of paths.hpp's find_paths.
struct FindPaths {
  std::string patterns;
  std::string directory;
  std::string home;

  static auto fields(auto& self) { return std::tie(self.patterns, self.directory, self.home); }
};

// Makes a directory; with `empty`, removes what it holds.
struct MakeDirectory {
  std::string path;
  bool empty = false;

  static auto fields(auto& self) { return std::tie(self.path, self.empty); }
};

// Takes a lock that other jobs respect, sends one byte, and holds it as long as the channel lives.
struct Lock {
  std::string path;

  static auto fields(auto& self) { return std::tie(self.path); }
};

// Listens on a free port of the job's 127.0.0.1, and on a Unix socket, as long as the channel lives, and
// sends a Listening. For each connection the agent opens a channel whose request is this same Listen. It
// carries the bytes both ways, and the engine closes it.
struct Listen {
  uint32_t tunnel = 0;     // Chosen by the engine, to tell its tunnels apart.
  bool by_socket = false;  // Of a connection: it came to the Unix socket, which admits only the job's user.

  static auto fields(auto& self) { return std::tie(self.tunnel, self.by_socket); }
};

struct Listening {
  uint16_t port = 0;
  std::string socket;  // Its path, or "@" and its name in the abstract namespace.

  static auto fields(auto& self) { return std::tie(self.port, self.socket); }
};

// Gives a compile::Activity: the job's compiles and memory at this moment.
struct ReadActivity {
  std::string compile_log;
  uint64_t offset = 0;  // How much of the log the engine already has.

  static auto fields(auto& self) { return std::tie(self.compile_log, self.offset); }
};

using Request = std::variant<Execute, WriteFile, ReadFile, FindFiles, FindPaths, MakeDirectory, Lock, Listen,
                             Interact, TerminalSize, LeaveFiles, Heartbeat, ReadActivity>;

}  // namespace wheelmill::agent
