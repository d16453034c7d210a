#include "cli/terminal/pausing_view.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "base/files.hpp"
#include "cli/terminal/terminal.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::cli {
namespace {

// Reads one byte at a time, so that later input is left for the shell. Returns nullopt at the end of the
// input, or when stopped.
std::optional<std::string> read_answer(const std::stop_token& stop) {
  std::string line;
  while (!line.ends_with('\n')) {
    const auto byte = poll_input(1);
    if (stop.stop_requested() || byte == "") return std::nullopt;
    line += byte.value_or("");
  }
  return to_lower(trim(line));
}

}  // namespace

PausingView::PausingView(int screen, const std::string& scratch)
    : screen_(screen),
      spool_path_(scratch + "/held-back"),
      output_(fcntl(screen, F_DUPFD_CLOEXEC, 0)),
      plain_(report::plain_view(output_.get())) {}

void PausingView::show(const store::Event& event) {
  const std::lock_guard lock(showing_);
  if (const auto* queued = std::get_if<store::JobQueued>(&event)) names_.push_back(queued->name);
  plain_->show(event);
}

bool PausingView::prompt(const run::Pause& pause, const std::string& job) const {
  const auto say = [&](const std::string& text) { best_effort(write_all(screen_, text)); };
  while (!pause.stop.stop_requested()) {
    say(fmt::format("\n{} is paused, as \"{}\" failed.\n[s]hell in the job, [r]etry the step, or [f]ail? ",
                    report::printable(job), report::printable(pause.step)));
    const auto answer = read_answer(pause.stop).value_or("f");
    if (isatty(STDIN_FILENO) != 1) say(report::printable(answer) + "\n");
    if (answer == "r" || answer == "retry") return true;
    if (answer == "f" || answer == "fail") break;
    if (answer != "s" && answer != "shell") continue;
    if (const auto status = open_shell(pause.client, pause.failure_context, "", screen_, pause.stop); !status)
      say(render(status.error()));
  }
  return false;
}

bool PausingView::ask(const run::Pause& pause) {
  const std::lock_guard turn(asking_);
  const auto spool = open_file(spool_path_, O_RDWR | O_CREAT | O_TRUNC);
  std::unique_lock lock(showing_);
  const auto job = names_.at(pause.job);
  if (spool) dup3(spool->get(), output_.get(), O_CLOEXEC);
  lock.unlock();

  const bool again = prompt(pause, job);

  lock.lock();
  dup3(screen_, output_.get(), O_CLOEXEC);
  if (!spool) return again;
  lseek(spool->get(), 0, SEEK_SET);
  std::array<char, 65536> buffer;
  while (const size_t count = read_some(spool->get(), buffer).value_or(0))
    best_effort(write_all(screen_, {buffer.data(), count}));
  return again;
}

}  // namespace wheelmill::cli
