// Finds what Slurm has given to this job on this node, for a cluster that does not say it through cgroups.
//
// Each function returns 0 if there is no limit, or if this process is not on a node.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::compile {

uint64_t slurm_cpus(const StringMap& environment);
// This may run squeue, because only sbatch and salloc put the memory into the environment.
uint64_t slurm_memory_bytes(const StringMap& environment);
// `resources` is a job's allocation as squeue prints it: "cpu=4,mem=1.50G,node=2".
uint64_t memory_of_one_node(std::string_view resources);

}  // namespace wheelmill::compile
