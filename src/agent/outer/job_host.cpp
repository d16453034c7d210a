#include "agent/outer/job_host.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "agent/compiles.hpp"
#include "agent/containers/docker_access.hpp"
#include "agent/containers/job_container.hpp"
#include "agent/containers/steps.hpp"
#include "agent/docker/call_server.hpp"
#include "agent/isolation/host.hpp"
#include "agent/isolation/sandbox.hpp"
#include "agent/isolation/skeleton.hpp"
#include "agent/outer/cache_directory.hpp"
#include "agent/outer/claims.hpp"
#include "agent/outer/hang_up.hpp"
#include "agent/posix/socket_file.hpp"
#include "agent/protocol/greeting.hpp"
#include "base/os.hpp"
#include "base/slow_wait.hpp"

namespace wheelmill::agent {
namespace {

void tell_work(std::string_view text) { tell(Progress::Kind::working, text); }

Result<Skeleton> wait_for_skeleton(const CacheDirectory& cache) {
  // Report the wait before the engine does, because the engine could only say that the sandbox is starting.
  constexpr double seconds = 2;
  const auto wait = tell_if_slow(
      [] {
        tell(Progress::Kind::waiting, "a copy of the system's directory tree, which later jobs will reuse");
      },
      seconds);
  return hold_skeleton(cache);
}

std::string machine_name(const JobSpec& spec) {
  utsname names{};
  uname(&names);
  return spec.is_scheduled ? value_or(current_environment(), "SLURMD_NODENAME", names.nodename)
                           : names.nodename;
}

// Runs `work` in a child process, which takes over the stream to the engine. Returns the child's pid.
Result<int> fork_with_stream(const std::function<Result<int>()>& work) {
  const pid_t child = fork();
  if (child < 0) return fail_errno("start", "the job");
  if (child == 0) {
    const auto status = work();
    if (!status) best_effort(write_all(STDERR_FILENO, render(status.error())));
    _exit(status.value_or(1));
  }
  // Redirect stdin and stdout instead of closing them, or the next opened files would get descriptors 0 and
  // 1.
  const Fd nothing = TRY(open_file("/dev/null", O_RDWR));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) dup2(nothing.get(), stream);
  return child;
}

// Runs the job in a child process. The mounts disappear with the child, so the job's directory can then be
// removed normally.
Result<int> run_isolated(const JobSpec& spec, const JobResources& resources) {
  os::adopt_orphans();
  const int inner = TRY(fork_with_stream([&]() -> Result<int> {
    const bool sandboxed = spec.isolation == Isolation::sandbox;
    return std::unexpected(
        replace_process(TRY(sandboxed ? prepare_sandbox(spec, resources) : prepare_host(spec, resources))));
  }));
  const auto suspension = suspend_job_with_engine();
  const int status = reap_until(inner);
  os::end_children();
  return status;
}

Result<int> host_worker(const JobSpec& spec, const std::string& directory, const std::string& ledger) {
  os::adopt_orphans();
  const int status =
      reap_until(TRY(fork_with_stream([&] { return serve_as_worker(spec, directory, ledger); })));
  os::end_children();
  return status;
}

// A Docker action shares the job's loopback, where the forge listens, and can reach the job's services by
// name.
ContainerStepServer::Job job_for_steps(const JobSpec& spec, const Layout& layout, const Services& services,
                                       const ContainerGroup& group) {
  ContainerStepServer::Job job{layout.root, layout.work, layout.workspace(spec), services.host_options,
                               spec.offline};
  if (uses_host_network(spec)) {
    job.options.emplace_back("--network=host");
  } else {
    job.options = {spec.is_in_container() ? "--network=container:" + group.name_for("job")
                                          : "--network=none"};
  }
  return job;
}

// Whether the outer agent runs the job's docker calls. With --allow-docker, the job makes them itself.
bool takes_docker_calls(const JobSpec& spec) {
  return !spec.allow_docker && os::name() == "Linux" && ContainerEngine::find(spec.container_engine);
}

// This process must not adopt and kill orphans, because podman leaves helper processes that other containers
// share.
Result<int> run_with_containers(const JobSpec& spec, JobResources& resources,
                                std::unique_ptr<HangUpWatch> watch) {
  ContainerGroup group(spec, resources.directory);
  const auto services = TRY(start_services(spec, group, tell_work, watch->token()));
  resources.place.network = services.network;
  resources.place.services = services.running;
  const bool lends_docker = spec.allow_docker && spec.isolation != Isolation::none && group.engine();
  const auto docker = lends_docker ? TRY(DockerSocket::open(*group.engine())) : nullptr;
  const auto layout = spec.isolation == Isolation::none ? TRY(host_layout(spec, resources))
                                                        : isolated_layout(spec, resources.directory);
  auto shared = TRY(cache_directories_of(spec, resources, layout));
  if (docker) {
    resources.docker_socket = docker->path();
    resources.place.environment[docker_paths_variable] = encode_machine_paths(shared);
  }
  for (const auto& mount : spec.mounts) {
    if (mount.writable) shared.emplace(mount.path, mount.path);
  }
  const auto start = spec.is_in_container()
                         ? TRY(prepare_container(spec, resources, services, group, tell_work, watch->token()))
                         : Command{};
  watch.reset();

  auto job = job_for_steps(spec, layout, services, group);
  Fd socket = TRY(ContainerStepServer::listen(job));
  Fd calls = takes_docker_calls(spec)
                 ? TRY(listen_at_path(join_path(job.root + job.work, docker_calls_socket)))
                 : Fd();
  const int child = TRY(fork_with_stream([&]() -> Result<int> {
    if (spec.is_in_container()) return std::unexpected(replace_process(start));
    os::die_with_parent();
    return run_isolated(spec, resources);
  }));
  std::optional<DockerCallServer> call_server;
  if (calls) {
    call_server.emplace(std::move(calls),
                        DockerJob::Setting{spec, resources, services, layout, std::move(shared), job.options},
                        group);
  }
  const ContainerStepServer server(std::move(socket), std::move(job), services, group);
  const auto suspension = suspend_job_with_engine();
  return wait_for(child);
}

}  // namespace

Result<int> host_job(const JobSpec& spec, const std::string& directory) {
  umask(022);
  const bool has_containers = spec.is_in_container() || !spec.services.empty() || spec.container_steps ||
                              spec.allow_docker || takes_docker_calls(spec);
  auto watch = has_containers || spec.gpus.count != 0 ? TRY(HangUpWatch::start()) : nullptr;
  const auto tell_wait = [](const std::string& what) { tell(Progress::Kind::waiting, what); };
  const auto claims = TRY(wait_for_claims(spec, tell_wait, watch ? watch->token() : std::stop_token()));
  tell(Progress::Kind::admitted, machine_name(spec), geteuid() == 0);

  const CacheDirectory cache{spec.cache_directory};
  // A cluster scheduler has already divided the machine's resources, so a scheduled job gets its own ledger.
  const auto ledger = spec.is_scheduled ? directory + "/ledger" : cache.ledger();
  if (spec.purpose == Purpose::worker) {
    watch.reset();
    TRY(make_directories(ledger));
    return host_worker(spec, directory, ledger);
  }
  const bool needs_skeleton = spec.isolation == Isolation::sandbox && getuid() != 0;
  const auto skeleton = needs_skeleton ? TRY(wait_for_skeleton(cache)) : Skeleton{};
  JobResources resources{directory, ledger, skeleton.path, claims.gpus};
  TRY(make_directories(resources.compile_logs()));
  resources.place.job_directory = directory;
  resources.place.gpus = names_of(claims.gpus);
  // The instances of one GPU share its device node, so only this variable tells them apart.
  if (std::ranges::any_of(claims.gpus, &Gpu::is_mig_instance))
    resources.place.environment.merge(visibility_variables(claims.gpus));
  if (const auto drivers = driver_directories(claims.gpus); !drivers.empty())
    resources.place.environment["LD_LIBRARY_PATH"] = join(drivers, ":");

  if (has_containers) return run_with_containers(spec, resources, std::move(watch));
  watch.reset();
  return run_isolated(spec, resources);
}

}  // namespace wheelmill::agent
