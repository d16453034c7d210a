// Estimates the remaining time of a run and its cells from earlier runs of the same workflow. A wrong
// estimate is worse than none, so there is no estimate when the history does not fit.
#pragma once

#include <set>

#include "report/model/tally.hpp"
#include "store/runs/history.hpp"

namespace wheelmill::report {

class Forecast {
 public:
  using Time = std::chrono::steady_clock::time_point;

  Forecast() = default;
  // `planned` has the ids of the workflow's jobs that may run this time.
  explicit Forecast(Strings planned) : planned_(std::move(planned)) {}

  // Adds one earlier run. Runs must be added newest first.
  void learn(const std::vector<store::PastEvent>& events);

  // Returns the cell's remaining seconds. Returns nullopt if the cell has never succeeded, or is taking much
  // longer than ever before.
  std::optional<double> left_of(const JobTally& job, Time now) const;
  // Returns the run's remaining seconds, or nullopt unless every unfinished cell and job has an estimate.
  std::optional<double> left_of(const Tally& tally, Time now) const;

 private:
  struct PastCell {
    double seconds = 0;
    // Each step's name and start time, in seconds since the cell started.
    std::vector<std::pair<std::string, double>> steps;
  };
  struct PastJob {
    double seconds = 0;  // From when the job's first cell was queued until its last cell ended.
    std::set<std::string> needs;
  };

  static std::optional<double> left_by(const PastCell& past, const JobTally& job, Time now);
  std::optional<std::map<std::string, double>> left_of_queued_jobs(const Tally& tally, Time now) const;
  double end_of(const std::string& id, std::map<std::string, double>& ends) const;

  Strings planned_;
  // Keyed by job id and matrix values. The newest run comes first.
  std::map<std::string, std::vector<PastCell>> cells_;
  std::map<std::string, PastJob> jobs_;  // Keyed by job id.
};

// Adds the latest runs of the workflow that `start` names. If the history cannot be read, adds nothing.
void learn_from_history(Forecast& forecast, const std::string& runs_directory, const store::RunStarted& start,
                        const std::stop_token& stop);

}  // namespace wheelmill::report
