// How long a run and its cells have yet to go, going by earlier runs of the same workflow.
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

  // Takes in one earlier run. The latest must come first.
  void learn(const std::vector<store::PastEvent>& events);

  // In seconds. Nothing for a cell that has never succeeded, or is taking much longer than it ever did.
  std::optional<double> left_of(const JobTally& job, Time now) const;
  // Nothing unless that is known of every cell and job that has yet to end.
  std::optional<double> left_of(const Tally& tally, Time now) const;

 private:
  struct PastCell {
    double seconds = 0;
    std::vector<std::pair<std::string, double>> steps;  // Each with its start, from the cell's.
  };
  struct PastJob {
    double seconds = 0;  // From its first cell's place in the queue to its last cell's end.
    std::set<std::string> needs;
  };

  static std::optional<double> left_by(const PastCell& past, const JobTally& job, Time now);
  std::optional<std::map<std::string, double>> left_of_queued_jobs(const Tally& tally, Time now) const;
  double end_of(const std::string& id, std::map<std::string, double>& ends) const;

  Strings planned_;
  std::map<std::string, std::vector<PastCell>> cells_;  // By id and matrix, the latest first.
  std::map<std::string, PastJob> jobs_;                 // By id.
};

// From the last runs of the workflow that `start` names. A history that cannot be read teaches nothing.
void learn_from_history(Forecast& forecast, const std::string& runs_directory, const store::RunStarted& start,
                        const std::stop_token& stop);

}  // namespace wheelmill::report
