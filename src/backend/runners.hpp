// Which runner takes a job, going by its `runs-on` labels.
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
  std::string partition;  // By default Slurm's.
  Strings options;        // For srun.
  std::string
      scratch;  // A directory on each node for jobs' files; by default they lie in the cache directory.
  int most_minutes = 0;
  int retries = 2;

  bool operator==(const SlurmSettings&) const = default;
};

struct SshSettings {
  std::string host;  // As ssh takes it.
  Strings options;
  std::string directory;      // The cache directory there; by default as it would be here.
  Strings path;               // Comes first on the PATH there.
  int patience_seconds = 60;  // Then a silent connection is lost.
  bool is_windows = false;

  bool operator==(const SshSettings&) const = default;
};

// What a runner's jobs get.
struct Offer {
  Backend backend = Backend::sandbox;
  int cpus = 0;
  uint64_t memory_bytes = 0;
  std::optional<agent::GpuWish> gpus;  // Without it, what the labels ask for, if the machine has that.
  std::string image;
  // Of another machine.
  bool sandboxed = true;
  int most_jobs = 0;  // Queued or running; 0 for the back end's usual number.
  SlurmSettings slurm;
  SshSettings ssh;

  bool is_remote() const { return backend == Backend::slurm || backend == Backend::ssh; }
  size_t jobs_at_once() const { return most_jobs > 0 ? most_jobs : backend == Backend::slurm ? 64 : 4; }

  bool operator==(const Offer&) const = default;
};

// `offer` with another back end: a name, "slurm:PARTITION" or "ssh:HOST".
Result<Offer> with_backend(Offer offer, std::string_view choice);

struct Runner {
  std::string name;  // Empty for the one whose labels mean this machine.
  Offer offer;
};

// By label, in lower case. A runner stands under each of its labels.
using RunnersByLabel = std::multimap<std::string, Runner>;

struct Runners {
  RunnersByLabel mapped;
  Offer usual;       // For the labels that mean this machine.
  std::string arch;  // This machine's, as `runner.arch`.
};

bool means_windows(const std::string& label);
bool means_this_machine(const std::string& label, const std::string& arch);

// The one that has every label that does not mean this machine, and the most of the others.
Result<Runner> choose_runner(const Runners& runners, const Strings& labels);

}  // namespace wheelmill::backend
