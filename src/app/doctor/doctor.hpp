// Checks what this machine can run, for `wheelmill doctor`.
//
// The checks use the real sandbox, hosts and programs, so they find the same problems that a run would.
#pragma once

#include "agent/outer/gpus.hpp"
#include "app/notify.hpp"
#include "app/prepare/arguments.hpp"

namespace wheelmill::app {

struct DoctorCheck {
  std::string subject;
  std::string state;  // "ok", "broken", or "absent" if an optional part is missing.
  std::string detail;
  std::string help;
};

// One "NAME GRES" line for each partition. GRES is Slurm's list of resources, such as GPUs.
Result<Strings> slurm_partitions();

// Writes to the store and reads from it, as far as a build in this environment may.
DoctorCheck examine_remote_store(const remote::Choice& choice);

// Starts a real sandbox on this machine and on each SSH host, and queries podman and Slurm. It does not start
// a container or submit a Slurm job.
std::vector<DoctorCheck> examine_machine(const Settings& settings, const run::Options& options,
                                         const std::vector<agent::Gpu>& gpus,
                                         const Result<Strings>& partitions, const Notify& notify);

}  // namespace wheelmill::app
