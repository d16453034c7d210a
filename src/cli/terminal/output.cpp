#include "cli/terminal/output.hpp"

#include <unistd.h>
#include <cerrno>

#include "app/notify.hpp"
#include "base/fd.hpp"
#include "base/process.hpp"
#include "json/json.hpp"

namespace wheelmill::cli {

Result<> print(std::string_view text) {
  auto written = write_all(STDOUT_FILENO, text, "to standard output");
  if (!written && written.error().system_code == EPIPE) return {};
  return written;
}

Result<> print_json(const json::Value& document) {
  return print(json::to_json(document, json::JsonStyle::pretty) + "\n");
}

bool is_interactive(int fd) { return isatty(fd) == 1 && environment_value("TERM") != "dumb"; }

void print_to_stderr(std::string_view text) { best_effort(write_all(STDERR_FILENO, text)); }

void print_warning(const Error& warning) { print_to_stderr(render(warning, {}, "warning")); }

std::jthread waiting_for(std::string_view what) { return app::notify_if_slow(what, print_to_stderr); }

}  // namespace wheelmill::cli
