// wheelmill-agent: the outer agent, the inner agent, the compiler launcher and a sandbox's sudo and touch.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "agent/isolation/place.hpp"
#include "agent/isolation/sudo.hpp"
#include "agent/isolation/touch.hpp"
#include "agent/outer.hpp"
#include "agent/server.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
#include "compile/launcher.hpp"

namespace wheelmill::agent {
namespace {

Result<int> run_inner_agent(const std::string& place_file) {
  std::signal(SIGPIPE, SIG_IGN);
  TRY(write_message(STDOUT_FILENO, codec::encode(TRY(load_place(place_file)))));
  Connection connection(Fd(STDIN_FILENO), Fd(STDOUT_FILENO), Connection::Side::agent);
  // Without waiting for requests under way: the outer agent ends what they started.
  _exit(serve(connection));
}

Result<int> dispatch(const Strings& arguments) {
  const auto after = [&](size_t count) {
    return Strings(arguments.begin() + static_cast<ptrdiff_t>(count), arguments.end());
  };
  if (file_name(arguments[0]) == "sudo") return std::unexpected(replace_process(TRY(prepare_sudo(after(1)))));
  if (file_name(arguments[0]) == "touch")
    return std::unexpected(replace_process(TRY(prepare_touch(after(1)))));
  const auto mode = arguments.size() > 1 ? arguments[1] : "";
  if (mode == "compile") return compile::launcher_main(after(2));
  if (mode == "outer") return run_outer_agent();
  if (mode == "inner" && arguments.size() == 3) return run_inner_agent(arguments[2]);
  return fail("this program is started by wheelmill").help("see `wheelmill --help`");
}

}  // namespace
}  // namespace wheelmill::agent

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): only when memory runs out.
  const auto status = wheelmill::agent::dispatch({arguments, arguments + count});
  if (!status) wheelmill::best_effort(wheelmill::write_all(STDERR_FILENO, render(status.error())));
  return status.value_or(1);
}
