// Starts programs and waits for them.
//
// Commands are lists of arguments and never pass through a shell, so callers do not need to quote anything.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill {

// This process's environment variables.
StringMap current_environment();
// The value of an environment variable, or an empty string if it is not set.
std::string environment_value(const char* name);
// The absolute path of this program.
Result<std::string> own_program();

// Raises this process's limit on open files as far as it may. Later children inherit the new limit, so call
// this only once a descriptor is above `many_open_files`.
void raise_open_file_limit();
inline constexpr int many_open_files = 256;

// The first executable file called `name` in a colon-separated list of directories. A name with a slash is
// returned as it is.
std::optional<std::string> find_program(std::string_view name, std::string_view search_path);

struct Command {
  Strings arguments;  // The first is the program. It is looked up in the PATH of `environment`.
  std::optional<StringMap> environment;  // Inherited by default.
  std::string directory;                 // Inherited by default.
  // If set, this file is run, and the first argument is only the name that the program sees.
  std::string program;
};

// The descriptors that a child gets as its standard streams.
struct Streams {
  int input = 0;
  int output = 1;
  int error = 2;
};

// A child with its own session leads a process group, and gets no signals from the terminal.
enum class Session { same, own };

// Returns the process id. The child starts with every signal unblocked, and with SIGINT, SIGTERM, SIGQUIT
// and SIGPIPE at their defaults.
Result<int> spawn(const Command& command, Streams streams = {}, Session session = Session::same);
// Returns the exit status as a shell does: 128 + N if signal N killed the process.
Result<int> wait_for(int process);
// Like `wait_for`, but also reaps other children, and returns 1 if a signal killed the process.
int reap_until(int process);
// Replaces this process with the command. Returns only if that fails.
Error replace_process(const Command& command);

struct Captured {
  int status = 0;
  std::string output;
  std::string error;
};

// Runs a command with `input` as its standard input, and collects its output. If `stop` can be triggered, the
// command gets its own session, and a stop request terminates its whole process group.
Result<Captured> capture(const Command& command, std::string_view input = {},
                         const std::stop_token& stop = {});

}  // namespace wheelmill
