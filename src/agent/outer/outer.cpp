#include "agent/outer/outer.hpp"

#include <unistd.h>

#include <csignal>

#include "agent/outer/cache_directory.hpp"
#include "agent/outer/job_host.hpp"
#include "agent/outer/privacy.hpp"
#include "agent/outer/removal.hpp"
#include "agent/outer/sweep.hpp"
#include "agent/protocol/greeting.hpp"
#include "base/codec.hpp"
#include "base/directory_lock.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

// The format marker of the file that stores a failed job's SavedSpec. Change the marker only when the
// encoding of that struct changes.
constexpr std::string_view saved_spec_format = "wheelmill-agent protocol 8";

Result<> remove_job_directory(const std::string& directory, DirectoryLock& lock) {
  remove_subdirectories_quickly(directory);
  return lock.remove_directory();
}

void trim_kept_directories(const std::string& jobs, size_t most) {
  const auto directories = kept_directories(jobs);
  for (size_t i = most; i < directories.size(); ++i) {
    if (auto lock = DirectoryLock::try_exclusive(directories[i]))
      best_effort(remove_job_directory(directories[i], *lock));
  }
}

// The part of a JobSpec that is needed to reopen a failed job. Environment variables and credentials are not
// saved, because they may be secrets.
struct SavedSpec {
  Isolation isolation = Isolation::sandbox;
  GpuRequest gpus;
  Container container;

  static auto fields(auto& self) { return std::tie(self.isolation, self.gpus, self.container); }
};

Result<> save_spec(const JobSpec& spec, const std::string& directory) {
  const auto& container = spec.container;
  SavedSpec saved{spec.isolation,
                  spec.gpus,
                  {.image = container.image,
                   .options = container.options,
                   .volumes = container.volumes,
                   .brings_devices = container.brings_devices}};
  std::erase_if(saved.container.options, [](const auto& option) { return option.starts_with("--env="); });
  return write_file(directory + "/shape", codec::encode(std::pair(std::string(saved_spec_format), saved)),
                    0600);
}

Result<> restore_spec(JobSpec& spec) {
  auto saved =
      codec::decode<std::pair<std::string, SavedSpec>>(TRY(read_file(spec.left_directory + "/shape")));
  if (!saved || saved->first != saved_spec_format)
    return fail("cannot reopen the job: its files were saved by another version of wheelmill");
  std::tie(spec.isolation, spec.gpus, spec.container) = SavedSpec::fields(saved->second);
  return {};
}

Result<std::string> make_jobs_directory(const JobSpec& spec) {
  const auto jobs = spec.scratch_directory.empty() ? CacheDirectory{spec.cache_directory}.jobs()
                                                   : jobs_in_scratch(spec.scratch_directory);
  TRY(make_directories(jobs, 0700));
  if (!spec.scratch_directory.empty() && !is_own_directory(jobs))
    return fail("{} belongs to another user", jobs);
  close_to_others(jobs);
  // `cache gc` may not have reached this machine, so remove the directories of killed jobs here.
  if (spec.is_scheduled || spec.connection_timeout_seconds > 0) remove_unheld_directories(jobs);
  return real_path(jobs);
}

}  // namespace

Result<int> run_outer_agent() {
  auto spec = TRY(read_spec());
  spec.cache_directory = secure_cache_directory(spec.cache_directory);
  if (spec.purpose == Purpose::cleanup) {
    tell(Progress::Kind::working, clean_remote_machine(spec));
    TRY(tell_place({}));
    return 0;
  }
  // On its own machine, the engine holds this lock, which keeps `cache gc` away from the caches in use.
  const auto protection =
      spec.connection_timeout_seconds > 0 ? DirectoryLock::shared(spec.cache_directory) : DirectoryLock();
  if (spec.is_scheduled && spec.compile_options.cpus == 0)
    spec.compile_options.cpus =
        static_cast<int>(parse_integer(environment_value("SLURM_CPUS_ON_NODE")).value_or(0));
  const auto jobs = TRY(make_jobs_directory(spec));
  const bool reopens = !spec.left_directory.empty();
  const auto directory = reopens ? spec.left_directory : join_path(jobs, random_name());
  if (reopens && !is_directory(directory))
    return fail("the job's files are gone").help("run `wheelmill rerun --failed` to recreate them");
  TRY(reopens ? restore_spec(spec) : make_directories(directory, 0700));
  auto lock = TRY(reopens ? DirectoryLock::try_exclusive(directory) : DirectoryLock::shared(directory));

  // This process must survive to clean up, whatever ends the engine or the inner agent. Use an empty handler,
  // because child programs would inherit SIG_IGN.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(signal, [](int) {});
  const auto status = host_job(spec, directory);
  if (status == leave_files_status && save_spec(spec, directory) && mark_as_kept(directory)) {
    trim_kept_directories(jobs, spec.max_kept_jobs);
    return 0;
  }
  const auto removed = reopens ? Result<>() : remove_job_directory(directory, lock);
  const int code = TRY(status);
  TRY(removed);
  return code == 0 ? 0 : 1;
}

}  // namespace wheelmill::agent
