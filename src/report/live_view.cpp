#include <sys/ioctl.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/fd.hpp"
#include "report/summary.hpp"
#include "report/table.hpp"
#include "report/view.hpp"

namespace wheelmill::report {
namespace {

constexpr size_t tail_bytes = 8192;
constexpr size_t tail_lines = 25;
constexpr auto frame = std::chrono::milliseconds(200);

class LiveView final : public View {
 public:
  explicit LiveView(int fd)
      : fd_(fd), painter_([this](const std::stop_token& stop) { keep_painting(stop); }) {}

  ~LiveView() override {
    painter_ = {};
    paint("");
  }

  void show(const store::Event& event) override {
    const std::lock_guard lock(mutex_);
    tally_.add(event);
    if (const auto* start = std::get_if<store::RunStarted>(&event)) lasting_ += format_start(*start);
    if (const auto* note = std::get_if<store::Note>(&event); note != nullptr && note->passing)
      keep("", note->text);
    const auto* job = store::job_of(event);
    if (job == nullptr) return;

    auto& tail = tails_[*job];
    const auto prefix = "[" + printable(tally_.jobs[*job].cell.name) + "] ";
    const auto* log = std::get_if<store::Log>(&event);
    const auto* step = std::get_if<store::StepFinished>(&event);
    const auto* annotation = std::get_if<store::Annotation>(&event);
    if (std::holds_alternative<store::StepStarted>(event)) tail.clear();
    if (annotation != nullptr && annotation->level != "error") {
      keep(prefix, store::log_text(event));
    } else if (log != nullptr || step == nullptr) {
      tail += log != nullptr ? std::string(log->lines) : store::log_text(event);
    }
    if (tail.size() > 2 * tail_bytes) tail.erase(0, tail.size() - tail_bytes);

    if (std::holds_alternative<store::JobFinished>(event) ||
        (step != nullptr && step->conclusion == store::Conclusion::failure)) {
      keep(prefix, std::exchange(tail, ""));
    } else if (step != nullptr) {
      tail.clear();
    }
  }

 private:
  // Prints the text's last lines for good.
  void keep(const std::string& prefix, std::string_view text) {
    const auto lines = split_lines(text);
    for (size_t i = lines.size() - std::min(lines.size(), tail_lines); i < lines.size(); ++i) {
      lasting_ += prefix + printable(lines[i]) + "\n";
    }
  }

  std::string status() {
    winsize size{};
    if (ioctl(fd_, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) size = {24, 80};
    Strings lines;
    size_t running = 0;
    size_t done = 0;
    for (const auto& job : tally_.jobs) {
      if (job.finished) ++done;
      if (job.finished || !job.started) continue;
      ++running;
      if (lines.size() + 4 > size.ws_row) continue;
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - *job.started;
      lines.push_back(fmt::format("{}, {}: {}", job.cell.name, format_duration(time.count()), job.step));
      const auto tail = split_lines(tails_[job.cell.job]);
      lines.push_back(tail.size() > 1 ? fmt::format("    {}", tail.back()) : "");
    }
    lines.push_back(fmt::format("{} running, {} waiting, {} done; compiles: {} done, {} reused", running,
                                tally_.jobs.size() - running - done, done, tally_.compiles.compiled,
                                tally_.compiles.reused));
    std::string text;
    for (const auto& line : lines) text += printable(line, size.ws_col - 1) + "\n";
    return text;
  }

  // Replaces the last status. Wrapping is off meanwhile, so that wide characters cannot add lines.
  void paint(const std::string& status) {
    const auto up = painted_lines_ > 0 ? fmt::format("\x1b[{}A", painted_lines_) : "";
    best_effort(write_all(
        fd_, fmt::format("\r{}\x1b[J{}\x1b[?7l{}\x1b[?7h", up, std::exchange(lasting_, ""), status)));
    painted_lines_ = split_lines(status).size();
  }

  void keep_painting(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      paint(status());
      std::condition_variable_any().wait_for(lock, stop, frame, [] { return false; });
    }
  }

  int fd_;
  std::mutex mutex_;
  Tally tally_;
  std::map<store::JobNumber, std::string> tails_;  // The end of the present step's log.
  std::string lasting_;                            // Not yet printed.
  size_t painted_lines_ = 0;
  std::jthread painter_;
};

}  // namespace

std::unique_ptr<View> live_view(int fd) { return std::make_unique<LiveView>(fd); }

}  // namespace wheelmill::report
