// Runs a job as a Slurm job. srun carries the agent's stream, so a node needs no open port.
#pragma once

#include "backend/transport.hpp"

namespace wheelmill::backend {

std::unique_ptr<Transport> slurm_transport(const Offer& offer, const Booking& booking);

// Returns the srun command line, to which the agent's command is appended.
Strings srun_arguments(const Offer& offer, const Booking& booking, const std::string& job_name);

}  // namespace wheelmill::backend
