// Starting programs and waiting for them.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill {

// This process's variables.
StringMap current_environment();
// One of them; empty when it is not set.
std::string environment_value(const char* name);
// The absolute path of this program.
Result<std::string> own_program();

// The first executable file called `name` in a colon-separated list of directories. A name with a slash is
// returned as it is.
std::optional<std::string> find_program(std::string_view name, std::string_view search_path);

struct Command {
  Strings arguments;                     // The first is the program, looked up on the command's own PATH.
  std::optional<StringMap> environment;  // By default this process's.
  std::string directory;                 // By default this process's.
  std::string program;                   // The file to run, where the first argument is only its name.
};

// The descriptors that a child gets as its standard streams.
struct Streams {
  int input = 0;
  int output = 1;
  int error = 2;
};

// A child in a session of its own leads a process group, and gets no signal from the terminal.
enum class Session { same, own };

// Returns the process id. The child starts with every signal unblocked, and with SIGINT, SIGTERM, SIGQUIT
// and SIGPIPE at their defaults.
Result<int> spawn(const Command& command, Streams streams = {}, Session session = Session::same);
// The exit status as a shell gives it: 128 + N after signal N.
Result<int> wait_for(int process);
// The same, reaping other children meanwhile, and 1 after a signal.
int reap_until(int process);
// Replaces this process. Returns only to say why it could not.
Error replace_process(const Command& command);

struct Captured {
  int status = 0;
  std::string output;
  std::string error;
};

// Runs a command to its end, feeding it `input`. One that can be stopped gets a session of its own, all of
// which `stop` terminates.
Result<Captured> capture(const Command& command, std::string_view input = {},
                         const std::stop_token& stop = {});

}  // namespace wheelmill
