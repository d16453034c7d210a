// A job as a Slurm job: srun carries the agent's stream, so a node needs no open port.
#pragma once

#include "backend/runners.hpp"
#include "base/process.hpp"

namespace wheelmill::backend {

// What a scheduler is told of a job.
struct Booking {
  double minutes = 0;  // Its own time limit; 0 for none.
  std::string node;    // Empty for any.
};

// A job that the scheduler, and not its steps, brought to an end.
struct Loss {
  std::string reason;
  bool is_worth_retrying = false;
};

// What comes before the agent's command line.
Strings srun_arguments(const Offer& offer, const Booking& booking, const std::string& job_name);

class SlurmJob {
 public:
  SlurmJob();

  Result<Command> command(const Offer& offer, const Booking& booking, const std::string& agent_program) const;
  // "Slurm job 12 (Resources)" while it is queued, and otherwise nothing.
  std::string queued_as() const;
  // After srun has ended, saying `complaint`. The exit code tells nothing, and sacct may be absent.
  std::optional<Loss> loss(const std::string& node, std::string_view complaint) const;

 private:
  Strings ask_queue(std::string_view format) const;

  std::string name_;
};

// What the agent said, without srun's reports on how it ended.
std::string without_slurm_reports(std::string_view complaint);

}  // namespace wheelmill::backend
