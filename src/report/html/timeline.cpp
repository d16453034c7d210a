#include "report/html/timeline.hpp"

#include <algorithm>
#include <ranges>

namespace wheelmill::report {
namespace {

// Processes the events in order. The order decides which came first when timestamps are equal.
class TimelineMaker {
 public:
  void add(double time, const store::Event& event) {
    now_ = std::max(now_, time);  // The system clock may have been set back.
    const auto* job = store::job_of(event);
    if (job == nullptr || *job < cells_.size() || std::holds_alternative<store::JobQueued>(event))
      std::visit([&](const auto& typed) { take(typed); }, event);
  }

  Timeline finish(double last_seen) {
    Timeline timeline{std::max(now_, last_seen)};
    std::optional<store::JobNumber> last = last_to_end_;
    std::optional<double> earliest_open;
    for (auto& cell : cells_) {
      auto& times = cell.times;
      if (cell.end_order == 0) times.end = timeline.seconds;
      if (cell.end_order == 0 && times.start && (!earliest_open || times.start < earliest_open)) {
        earliest_open = times.start;
        last = timeline.cells.size();
      }
      for (auto& step : times.steps) {
        if (!step.conclusion) step.seconds = times.end - step.start;
      }
      timeline.cells.push_back(std::move(times));
    }
    // Limit the path's length, because in a damaged history cells could wait for each other in a cycle.
    for (size_t left = cells_.size(); last && left > 0; last = cells_[*last].waited_for, --left) {
      if (timeline.cells[*last].start) timeline.critical_path.push_back(*last);
    }
    std::ranges::reverse(timeline.critical_path);
    return timeline;
  }

 private:
  struct Cell {
    CellTimes times;
    size_t ends_before_queued = 0;
    size_t end_order = 0;  // Counts from 1. It is 0 if the cell has not ended.
    std::optional<store::JobNumber> waited_for;
  };

  // Returns the cell that ran and ended just now, if there is one.
  std::optional<store::JobNumber> just_ended() const {
    constexpr double handover_seconds = 2;
    return last_to_end_ && now_ - cells_[*last_to_end_].times.end <= handover_seconds ? last_to_end_
                                                                                      : std::nullopt;
  }

  void take(const store::JobQueued& event) {
    Cell cell{{now_}, ends_};
    for (const auto need : event.needs) {
      if (need < cells_.size() &&
          (!cell.waited_for || cells_[need].end_order > cells_[*cell.waited_for].end_order))
        cell.waited_for = need;
    }
    // Older runs did not store `needs`. A cell is queued as soon as its needs end, so use the cell that has
    // just ended.
    if (event.needs.empty()) cell.waited_for = just_ended();
    cells_.push_back(std::move(cell));
  }

  void take(const store::JobStarted& event) {
    auto& cell = cells_[event.job];
    cell.times.start = now_;
    if (const auto other = just_ended(); other && cells_[*other].end_order > cell.ends_before_queued)
      cell.waited_for = other;
  }

  void take(const store::JobFinished& event) {
    auto& cell = cells_[event.job];
    cell.times.end = now_;
    cell.end_order = ++ends_;
    if (cell.times.start) last_to_end_ = event.job;
  }

  void take(const store::StepStarted& event) { cells_[event.job].times.steps.push_back({event.name, now_}); }

  // Match the step by name, because steps overlap inside composite actions and in the background.
  void take(const store::StepFinished& event) {
    auto& steps = cells_[event.job].times.steps;
    if (event.conclusion == store::Conclusion::skipped) {
      steps.push_back({event.name, now_, 0, event.conclusion});
      return;
    }
    for (auto& step : std::views::reverse(steps)) {
      if (step.conclusion || step.name != event.name) continue;
      step.seconds = event.seconds;
      step.conclusion = event.conclusion;
      return;
    }
  }

  void take(const auto& /*other*/) {}

  double now_ = 0;
  size_t ends_ = 0;
  std::vector<Cell> cells_;
  std::optional<store::JobNumber> last_to_end_;
};

}  // namespace

Timeline make_timeline(const std::vector<store::PastEvent>& events, int64_t last_seen_ms) {
  if (events.empty()) return {};
  const auto since_start = [&](int64_t ms) {
    return static_cast<double>(ms - events.front().time_ms) / 1000;
  };
  TimelineMaker maker;
  for (const auto& past : events) maker.add(since_start(past.time_ms), past.event);
  return maker.finish(since_start(last_seen_ms));
}

}  // namespace wheelmill::report
