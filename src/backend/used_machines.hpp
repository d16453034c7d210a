// Remembers the SSH hosts and Slurm nodes that have files of wheelmill, so that `cache gc` can reach them.
//
// A record only names the machine. The options for ssh and srun always come from the configuration file.
#pragma once

#include <vector>

#include "backend/runners.hpp"

namespace wheelmill::backend {

struct UsedMachine {
  Offer offer;
  std::string node;  // Empty for an SSH host.

  std::string name() const { return node.empty() ? offer.ssh.host : node; }
  bool operator==(const UsedMachine&) const = default;
};

// Errors are ignored, because the machine's own jobs clean up too.
void remember_machine(const std::string& cache_directory, const Offer& offer, const std::string& machine);
// Returns the configured SSH hosts, and the machines that were used in the last 90 days. Windows hosts are
// left out, because the Windows agent cannot sweep. Their compile cache limits its own size.
std::vector<UsedMachine> used_machines(const std::string& cache_directory, const RunnersByLabel& configured);

}  // namespace wheelmill::backend
