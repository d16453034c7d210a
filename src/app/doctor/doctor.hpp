// What this machine can run: the findings of `wheelmill doctor`.
#pragma once

#include "agent/outer/gpus.hpp"
#include "app/notify.hpp"
#include "app/prepare/arguments.hpp"

namespace wheelmill::app {

struct DoctorCheck {
  std::string subject;
  std::string state;  // "ok", "absent" for what is optional, or "broken".
  std::string detail;
  std::string help;
};

// Lines of "NAME GRES".
Result<Strings> slurm_partitions();

// Starts a real sandbox, here and on each SSH host, and asks podman and Slurm. It starts no container and
// submits no job.
std::vector<DoctorCheck> examine_machine(const Settings& settings, const run::Options& options,
                                         const std::vector<agent::Gpu>& gpus,
                                         const Result<Strings>& partitions, const Notify& notify);

}  // namespace wheelmill::app
