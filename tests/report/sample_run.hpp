// Builds sample runs from events, so that the views can be tested without running a workflow.
#pragma once

#include "report/terminal/frame.hpp"

namespace wheelmill::report {

inline Forecast::Time at_second(int second) { return Forecast::Time() + std::chrono::seconds(second); }

inline JobTally& add_cell(Tally& tally, const std::string& id, const json::Object& matrix = {}) {
  Strings values;
  for (const auto& [name, value] : matrix) values.push_back(json::to_text(value));
  tally.add(store::JobQueued{tally.jobs.size(), id,
                             matrix.empty() ? id : id + " (" + join(values, ", ") + ")", matrix});
  return tally.jobs.back();
}

inline void begin_step(JobTally& job, const std::string& name, int second) {
  if (!job.started) job.started = at_second(second);
  job.steps.push_back(name);
  job.step_started = at_second(second);
}

// A stored run whose cells ran one after another. Each job needs the previous job.
class SampleHistory {
 public:
  SampleHistory& cell(const std::string& id, const json::Object& matrix,
                      const std::vector<std::pair<std::string, int>>& steps,
                      store::Conclusion conclusion = store::Conclusion::success,
                      const std::string& kept_from = "") {
    if (std::exchange(last_id_, id) != id && cells_ > 0) needs_ = {cells_ - 1};
    const int start = now_;
    add(store::JobQueued{.job = cells_, .id = id, .matrix = matrix, .needs = needs_});
    add(store::JobStarted{cells_});
    for (const auto& [name, seconds] : steps) {
      add(store::StepStarted{cells_, name});
      now_ += seconds;
    }
    add(store::JobFinished{.job = cells_++,
                           .conclusion = conclusion,
                           .seconds = static_cast<double>(now_ - start),
                           .kept_from = kept_from});
    return *this;
  }

  std::vector<store::PastEvent> events;

 private:
  void add(const store::Event& event) { events.push_back({0, now_ * int64_t{1000}, event}); }

  int now_ = 1000;
  size_t cells_ = 0;
  std::string last_id_;
  std::vector<store::JobNumber> needs_;
};

}  // namespace wheelmill::report
