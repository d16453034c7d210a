#include <mutex>
#include <thread>

#include "base/sleep.hpp"
#include "report/terminal/failures.hpp"
#include "report/terminal/frame.hpp"
#include "report/terminal/screen.hpp"
#include "report/terminal/summary.hpp"
#include "report/terminal/table.hpp"
#include "report/view.hpp"

namespace wheelmill::report {
namespace {

constexpr double frame_seconds = 0.2;
// Wait before printing a failure. It often ends the run, and then the summary shows the same error.
constexpr double failure_delay_seconds = 1;

// Returns the last line as a terminal would show it, after a progress bar's carriage returns.
std::string_view last_line_of(std::string_view lines) {
  constexpr size_t longest = 1000;
  lines = lines.substr(0, lines.find_last_not_of(" \t\r\n") + 1);
  return trim(lines.substr(lines.find_last_of("\r\n") + 1)).substr(0, longest);
}

// `show` only updates the state. Other threads draw and search the logs, so that neither a slow terminal nor
// a long log delays the run.
class LiveView final : public View {
 public:
  LiveView(int fd, const store::RunDirectory& directory, std::string runs_directory, Strings planned)
      : directory_(directory),
        runs_directory_(std::move(runs_directory)),
        planned_(std::move(planned)),
        screen_(fd) {}

  ~LiveView() override {
    forecast_thread_ = {};
    error_thread_ = {};
    paint_thread_ = {};
    screen_.paint(permanent_text_, {}, screen_.window());
  }

  void show(const store::Event& event) override {
    const std::lock_guard lock(mutex_);
    state_.tally.add(event);
    if (const auto* log = std::get_if<store::Log>(&event)) {
      if (const auto line = last_line_of(log->lines); !line.empty()) state_.last_lines[log->job] = line;
    } else if (const auto* step = std::get_if<store::StepStarted>(&event)) {
      state_.last_lines.erase(step->job);
    } else if (const auto* start = std::get_if<store::RunStarted>(&event)) {
      begin(*start);
    } else if (const auto* note = std::get_if<store::Note>(&event)) {
      if (note->passing && !note->waiter) permanent_text_ += printable(note->text) + "\n";
      if (note->waiter && state_.tally.jobs[*note->waiter].started)
        state_.last_lines[*note->waiter] = note->text;
    } else if (const auto* annotation = std::get_if<store::Annotation>(&event)) {
      const auto text = annotation->level == "error" ? "" : store::log_text(event);
      for (const auto line : split_lines(text))
        print_permanently(prefix_of(annotation->job, Ink::dim).add(line, Ink::yellow));
    } else if (const auto* end = std::get_if<store::JobFinished>(&event)) {
      if (end->conclusion == store::Conclusion::failure) failed_.push_back(end->job);
    }
  }

 private:
  void begin(const store::RunStarted& start) {
    permanent_text_ += format_start(start);
    state_.started = std::chrono::steady_clock::now();
    paint_thread_ = std::jthread([this](const std::stop_token& stop) { paint_loop(stop); });
    error_thread_ = std::jthread([this](const std::stop_token& stop) { error_loop(stop); });
    forecast_thread_ = std::jthread([this, start](const std::stop_token& stop) {
      if (!sleep_unless_stopped(frame_seconds, stop)) return;
      Forecast forecast(planned_);
      learn_from_history(forecast, runs_directory_, start, stop);
      const std::lock_guard lock(mutex_);
      state_.forecast = std::move(forecast);
    });
  }

  // Queues a line to be printed permanently above the frame.
  void print_permanently(const Line& line) { permanent_text_ += line.draw(screen_.style()) + "\n"; }

  Line prefix_of(store::JobNumber job, Ink ink) const {
    return Line("[" + state_.tally.jobs[job].cell.name + "] ", ink);
  }

  void paint_loop(const std::stop_token& stop) {
    size_t cells_on_boards = 0;
    for (bool running = true; running; running = sleep_unless_stopped(frame_seconds, stop)) {
      const auto window = screen_.window();
      std::unique_lock lock(mutex_);
      if (std::exchange(cells_on_boards, state_.tally.jobs.size()) != state_.tally.jobs.size())
        state_.boards = make_boards(state_.tally);
      state_.now = std::chrono::steady_clock::now();
      const auto frame = draw_frame(state_, window);
      const auto permanent_text = std::exchange(permanent_text_, "");
      lock.unlock();
      screen_.paint(permanent_text, frame, window);
    }
  }

  void error_loop(const std::stop_token& stop) {
    std::vector<store::JobNumber> due;
    while (sleep_unless_stopped(failure_delay_seconds, stop)) {
      for (const auto job : due) {
        if (!stop.stop_requested()) print_failure(job);
      }
      const std::lock_guard lock(mutex_);
      due = std::exchange(failed_, {});
    }
  }

  // Prints a failed cell's first error, unless another cell already had the same error.
  void print_failure(store::JobNumber number) {
    std::unique_lock lock(mutex_);
    const auto job = state_.tally.jobs[number];
    lock.unlock();
    const auto error = first_error_of(job, directory_);
    lock.lock();
    if (!printed_errors_.insert(error ? error->signature() : job.finished->reason).second) return;
    for (const auto line : split_lines(job.finished->reason))
      print_permanently(prefix_of(number, Ink::red).add(line, Ink::red));
    if (!error) return;
    for (const auto& line : error->lines)
      print_permanently(
          Line("    ").add(quoted_line(line), line.ends_with(error->headline) ? Ink::bold : Ink::plain));
  }

  const store::RunDirectory& directory_;
  std::string runs_directory_;
  Strings planned_;
  Screen screen_;

  std::mutex mutex_;
  LiveState state_;
  std::string permanent_text_;  // Permanent lines that are not printed yet.
  std::vector<store::JobNumber> failed_;
  std::set<std::string> printed_errors_;

  std::jthread paint_thread_;
  std::jthread error_thread_;
  std::jthread forecast_thread_;
};

}  // namespace

std::unique_ptr<View> live_view(int fd, const store::RunDirectory& directory, std::string runs_directory,
                                Strings planned) {
  return std::make_unique<LiveView>(fd, directory, std::move(runs_directory), std::move(planned));
}

}  // namespace wheelmill::report
