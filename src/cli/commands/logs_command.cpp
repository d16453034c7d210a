// `wheelmill logs`: prints a run's logs, and can follow them while the run is in progress.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "base/files.hpp"
#include "cli/options/run_and_job.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::cli {
namespace {

struct LogsArguments {
  RunAndJob choice;
  bool follow = false;
  bool failed = false;
};

// Prints the complete lines after `offset`, and advances `offset`. Returns false if the reader has closed the
// pipe.
Result<bool> print_new_lines(const std::string& path, const std::string& prefix, off_t& offset) {
  if (!is_file(path)) return true;
  const Fd file = TRY(open_file(path, O_RDONLY));
  lseek(file.get(), offset, SEEK_SET);
  std::array<char, 65536> buffer;
  std::string pending;
  while (const size_t count = TRY(read_some(file.get(), buffer))) {
    pending.append(buffer.data(), count);
    std::string text;
    size_t done = 0;
    for (size_t end = 0; (end = pending.find('\n', done)) != std::string::npos; done = end + 1) {
      text.append(prefix).append(pending, done, end + 1 - done);
    }
    pending.erase(0, done);
    offset += static_cast<off_t>(done);
    const auto written = write_all(STDOUT_FILENO, text, "to standard output");
    if (!written && written.error().system_code == EPIPE) return false;
    TRY(written);
  }
  return true;
}

Result<int> show_logs(const LogsArguments& arguments) {
  const auto choice = arguments.choice.resolved();
  auto run = TRY(app::open_run(choice.run));
  std::map<store::JobNumber, off_t> offsets;
  while (true) {
    for (const auto& job : run.tally.jobs) {
      if (!is_chosen(job.cell, choice.job)) continue;
      auto& offset = offsets[job.cell.job];
      const auto state = report::state_of(job.finished, run.tally.is_running);
      if (arguments.failed && state != "failure" && state != "cancelled") continue;
      const auto prefix = "[" + report::printable(job.cell.name) + "] ";
      if (!TRY(print_new_lines(run.directory.log_file(job.cell), prefix, offset))) return exit_success;
    }
    if (!arguments.follow || !run.tally.is_running) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    TRY(run.refresh());
  }
  if (offsets.empty() && !choice.job.empty()) return no_such_job(run.tally, choice.job);
  return exit_success;
}

}  // namespace

Command logs_command() {
  const auto arguments = std::make_shared<LogsArguments>();
  auto options = arguments->choice.options();
  options.push_back({"-f,--follow", "", "Keep printing new lines until the run ends", &arguments->follow});
  options.push_back(
      {"--failed", "", "Show only the cells that failed or were cancelled", &arguments->failed});
  return {
      .name = "logs",
      .description = "Print a run's logs",
      .options = std::move(options),
      .examples = {{"Show the logs of the jobs that failed in the latest run", "--failed"},
                   {"Follow one job of run 7 while it runs", "7 build --follow"}},
      .run = [arguments] { return show_logs(*arguments); },
  };
}

}  // namespace wheelmill::cli
