// Runs a job as a Slurm job. srun carries the agent's stream, so a node needs no open port.
#pragma once

#include "backend/transport.hpp"

namespace wheelmill::backend {

std::unique_ptr<Transport> slurm_transport(const Offer& offer, const Booking& booking);

Result<> check_srun();

// Returns the environment for srun. Inside an allocation, the new job gets the same account and QOS, but is
// not a step of that allocation.
StringMap environment_for_slurm(StringMap environment, const std::string& partition);

// Fills in the CPUs and memory that a runner leaves open, so that a worker fits the smallest node of its
// partition. Slurm's own default is often one CPU, with too little memory for cicc.
Offer sized_for_worker(Offer offer);
// `nodes` has a line with the partition, CPUs and MiB of each kind of node.
Offer sized_for_worker(Offer offer, std::string_view nodes);

// Returns the srun command line, to which the agent's command is appended.
Strings srun_arguments(const Offer& offer, const Booking& booking, const std::string& job_name);

}  // namespace wheelmill::backend
