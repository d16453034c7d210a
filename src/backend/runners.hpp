// Chooses the runner for a job from its `runs-on` labels. Labels that describe this machine work without
// configuration. Any other label must be mapped to a runner by the user.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::backend {

enum class Backend { sandbox, host, slurm, ssh, wine };

std::string_view name_of(Backend backend);
Result<Backend> parse_backend(std::string_view name);

struct SlurmSettings {
  std::string partition;  // If empty, Slurm's default partition is used.
  Strings options;        // Extra options for srun.
  // A directory on each node for the jobs' files. If empty, the cache directory is used.
  std::string scratch;
  int max_minutes = 0;
  int retries = 2;

  bool operator==(const SlurmSettings&) const = default;
};

struct SshSettings {
  std::string host;  // The destination argument for ssh.
  Strings options;
  std::string directory;  // The cache directory on the host. If empty, the host's default is used.
  Strings path;           // Directories to put first on the host's PATH.
  int connection_timeout_seconds = 60;  // A connection that is silent for this long counts as lost.
  bool is_windows = false;

  bool operator==(const SshSettings&) const = default;
};

// A runner's settings: where its jobs run and which resources they get.
struct Offer {
  Backend backend = Backend::sandbox;
  int cpus = 0;
  uint64_t memory_bytes = 0;
  // If not set, jobs get the GPU that their labels ask for, if the machine has one.
  std::optional<agent::GpuRequest> gpus;
  std::string image;
  // The remaining fields apply only to remote runners.
  bool sandboxed = true;
  int max_jobs = 0;       // The limit on queued and running jobs, or 0 for the back end's default.
  int idle_seconds = 20;  // A worker for --compile-on is given back after this long without a task.
  SlurmSettings slurm;
  SshSettings ssh;

  bool is_remote() const { return backend == Backend::slurm || backend == Backend::ssh; }
  size_t jobs_at_once() const { return max_jobs > 0 ? max_jobs : backend == Backend::slurm ? 64 : 4; }

  bool operator==(const Offer&) const = default;
};

// Returns `offer` with its back end replaced. `choice` is a back end's name, "slurm:PARTITION" or "ssh:HOST".
Result<Offer> with_backend(Offer offer, std::string_view choice);

struct Runner {
  std::string name;  // Empty for the default runner, whose labels describe this machine.
  Offer offer;
};

// The key is a runner label in lower case. A runner has one entry for each of its labels.
using RunnersByLabel = std::multimap<std::string, Runner>;

struct Runners {
  RunnersByLabel mapped;
  Offer usual;       // The settings for labels that describe this machine.
  std::string arch;  // This machine's value of `runner.arch`.
};

bool means_windows(const std::string& label);
bool means_this_machine(const std::string& label, const std::string& arch);

// The runner must have every label that does not describe this machine. If several runners do, the one that
// has the most labels of the job is chosen.
Result<Runner> choose_runner(const Runners& runners, const Strings& labels);

}  // namespace wheelmill::backend
