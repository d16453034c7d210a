#include "app/doctor/doctor.hpp"

#include <algorithm>

#include "agent/containers/engine.hpp"
#include "backend/labels.hpp"
#include "backend/session.hpp"
#include "backend/slurm.hpp"
#include "base/files.hpp"
#include "base/os.hpp"
#include "compile/admission/cgroup.hpp"
#include "compile/settings.hpp"
#include "remote/examine.hpp"
#include "run/schedule/cell_admission.hpp"

namespace wheelmill::app {
namespace {

DoctorCheck broken(std::string subject, const Error& error) {
  return {std::move(subject), "broken", error.message, error.help};
}

// Opens a job and closes it again, without running a step.
Result<agent::JobPlace> open_trial_job(backend::Offer offer, const run::Options& options,
                                       const Notify& notify) {
  offer.image.clear();
  auto spec = backend::spec_for(offer, options.job_spec);
  spec.repository_name = "doctor";
  spec.allow_root = true;  // Safe, because no step runs.
  backend::Session session(offer, {});
  const auto show = [&](const agent::Progress& progress) {
    if (progress.kind == agent::Progress::Kind::waiting)
      notify(fmt::format("A trial job waits for {}\n", progress.text));
  };
  TRY(session.open(options.agent_program, spec, show, {}));
  return session.place();
}

DoctorCheck describe_place(std::string subject, std::string_view way, const agent::JobPlace& place) {
  return {std::move(subject), "ok",
          fmt::format("{}{} on {}{}", way, place.os, place.arch,
                      place.glibc.empty() ? "" : ", glibc " + place.glibc),
          join(place.notes, "; ")};
}

void examine_sandbox(const run::Options& options, const Notify& notify, std::vector<DoctorCheck>& found) {
  const auto place = open_trial_job({}, options, notify);
  if (!place) return found.push_back(broken("sandbox", place.error()));
  found.push_back(describe_place("sandbox", "", *place));
  found.push_back({"shared compiles", place->compile_log.empty() ? "broken" : "ok",
                   fmt::format("{} and {} of memory", count_of(compile::cpu_limit(), "CPU"),
                               format_size(compile::fit_to_machine({}).memory_bytes))});
}

DoctorCheck examine_program(const char* name, const char* purpose, bool required = false) {
  if (const auto path = find_program(name, environment_value("PATH"))) return {name, "ok", *path};
  return {name, required ? "broken" : "absent", "not on the PATH", purpose};
}

DoctorCheck examine_containers(const Settings& settings) {
  const auto engine = agent::ContainerEngine::find(settings.container_engine);
  if (!engine)
    return {"containers", settings.container_engine.empty() ? "absent" : "broken", engine.error().message,
            engine.error().help};
  const auto version = engine->ask(
      {"info", engine->is_podman ? "--format={{.Version.Version}}" : "--format={{.ServerVersion}}"});
  if (version && !version->empty())
    return {"containers", "ok", fmt::format("{} {}", file_name(engine->program), *version)};
  return {"containers", settings.container_engine.empty() ? "absent" : "broken",
          version ? "docker's daemon does not answer" : version.error().message,
          "fix or start the container engine, or use podman, which needs no daemon"};
}

DoctorCheck examine_host(const std::string& subject, const backend::Offer& offer, const run::Options& options,
                         const Notify& notify) {
  const auto place = open_trial_job(offer, options, notify);
  if (!place) return broken(subject, place.error());
  return describe_place(subject,
                        offer.is_remote() ? fmt::format("ssh {}: ", offer.ssh.host) : "wine: ", *place);
}

// With --test-only, Slurm says whether it would accept the job, and does not submit it.
DoctorCheck examine_partition(const std::string& subject, const backend::Offer& offer,
                              const Result<Strings>& partitions) {
  if (!partitions) return broken(subject, partitions.error());
  auto arguments = backend::srun_arguments(offer, {}, "wheelmill-doctor");
  arguments.insert(arguments.end(), {"--test-only", "true"});
  const auto answer = capture({arguments}).value_or(Captured{1, "", "srun is not on the PATH"});
  if (answer.status == 0) return {subject, "ok", "slurm " + offer.slurm.partition};
  const auto lines = split_lines(answer.error);
  return {subject, "broken", std::string(lines.empty() ? "srun rejected the test job" : lines.front()),
          "`sinfo -Nl` shows the nodes"};
}

DoctorCheck examine_runner(const backend::Runner& runner, const std::vector<agent::Gpu>& gpus,
                           const Settings& settings) {
  const auto& offer = runner.offer;
  const auto subject = "runner " + runner.name;
  auto detail = std::string(name_of(offer.backend));
  if (!offer.image.empty()) {
    const auto engine = agent::ContainerEngine::find(settings.container_engine);
    if (!engine) return broken(subject, engine.error());
    const bool is_here = engine->ask({"image", "inspect", offer.image}).has_value();
    if (!is_here && offer.image.starts_with("localhost/"))
      return {subject, "broken", "there is no image " + offer.image};
    detail = fmt::format("the image {}{}", offer.image, is_here ? "" : ", which has not been pulled yet");
  }
  const auto wish = backend::gpus_for(offer, {runner.name});
  const auto fitting = std::ranges::count_if(gpus, [&](const auto& gpu) { return agent::fits(gpu, wish); });
  if (fitting >= wish.count) return {subject, "ok", detail};
  if (!wish.required) return {subject, "ok", detail + ", without the GPU that its name suggests"};
  return {subject, "broken",
          fmt::format("the runner needs {}, and this machine has {} of that kind",
                      count_of(wish.count, "GPU"), fitting),
          "change the runner's `gpus` in the configuration file"};
}

}  // namespace

Result<Strings> slurm_partitions() {
  if (!find_program("sinfo", environment_value("PATH"))) return fail("sinfo is not on the PATH");
  // Without the timeout, sinfo tries for a minute to reach a cluster that is not configured.
  const auto answer = TRY(capture({{"timeout", "5", "sinfo", "--noheader", "--format=%R %G"}}));
  if (answer.status != 0) return fail("no cluster answers");
  Strings lines;
  for (const auto line : split_lines(answer.output))
    lines.emplace_back(trim(replace_all(line, "(null)", "")));
  return lines;
}

DoctorCheck examine_remote_store(const remote::Choice& choice) {
  constexpr const char* subject = "remote store";
  if (choice.url.empty() && !environment_value(compile::helper_variable).empty())
    return {subject, "ok", "this job has a store; it cannot be tested from a step"};
  if (choice.url.empty()) return {subject, "absent", "none is set"};
  const auto examine = [&]() -> Result<std::string> {
    const auto variables = current_environment();
    auto store = TRY(remote::open_store(choice.url, variables));
    return remote::examine_store(std::move(store), remote::policy_for(choice, remote::trigger_in(variables)));
  };
  const auto found = examine();
  return {subject, found ? "ok" : "broken",
          fmt::format("{}: {}", choice.url, found ? *found : found.error().message),
          found ? "" : found.error().help};
}

std::vector<DoctorCheck> examine_machine(const Settings& settings, const run::Options& options,
                                         const std::vector<agent::Gpu>& gpus,
                                         const Result<Strings>& partitions, const Notify& notify) {
  constexpr uint64_t little_disk = 1'000'000'000;
  std::vector<DoctorCheck> found{examine_program("git", "every run needs it", true)};
  examine_sandbox(options, notify, found);
  const auto free = run::free_bytes(settings.cache_directory);
  found.push_back(
      {"disk", free < little_disk ? "broken" : "ok",
       fmt::format("{} free for {}", format_size(free), settings.cache_directory),
       free < little_disk
           ? "free space with `wheelmill cache gc`, or set WHEELMILL_HOME to a directory on another disk"
           : ""});
  found.push_back(
      {"GPUs", gpus.empty() ? "absent" : "ok", agent::describe_gpus(agent::names_of(gpus)),
       gpus.empty() ? "building wheels needs no GPU. NVIDIA GPUs are detected with nvidia-smi" : ""});
  found.push_back(examine_containers(settings));
  found.push_back({"Slurm", partitions ? "ok" : "absent",
                   partitions ? "partitions: " + join(*partitions, ", ") : partitions.error().message});
  found.push_back(examine_program("node", "JavaScript actions that are not built in need it"));
  found.push_back(examine_program("pwsh", "steps with `shell: pwsh` need it"));
  found.push_back(examine_program("uv", "setup-python installs missing Pythons with it, or with conda"));
  for (const auto& [label, runner] : settings.runners) {
    if (label != runner.name) continue;
    const auto& offer = runner.offer;
    found.push_back(offer.backend == backend::Backend::ssh || offer.backend == backend::Backend::wine
                        ? examine_host("runner " + label, offer, options, notify)
                    : offer.backend == backend::Backend::slurm
                        ? examine_partition("runner " + label, offer, partitions)
                        : examine_runner(runner, gpus, settings));
  }
  return found;
}

}  // namespace wheelmill::app
