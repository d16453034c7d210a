// `docker create` and `docker run`.
#include <algorithm>

#include "agent/containers/job_container.hpp"
#include "agent/containers/policy.hpp"
#include "agent/docker/container_cache.hpp"
#include "agent/docker/mounts.hpp"
#include "agent/docker/support.hpp"

namespace wheelmill::agent {
namespace {

// A container that has passed the policy.
struct NewContainer {
  Container container;
  Strings trusted_options;
};

void choose_network(const SubcommandCall& call, NewContainer& made) {
  const auto& setting = call.job.setting();
  const auto named = call.parsed.value("network");
  auto& options = made.trusted_options;
  if (named == "none" || (!named.empty() && named == setting.services.network)) {
    options.push_back("--network=" + named);
    return;
  }
  const auto is_network = [](const std::string& option) { return option.starts_with("--network="); };
  if (std::ranges::any_of(made.container.options, is_network)) return;
  // Publishing a port needs a network of the container's own.
  if (!made.container.ports.empty() && named != "host" && uses_host_network(setting.spec)) return;
  made.container.ports.clear();
  options.insert(options.end(), setting.network_options.begin(), setting.network_options.end());
}

Result<> choose_gpus(const SubcommandCall& call, const GpuRequest& request, NewContainer& made) {
  const auto& gpus = call.job.setting().resources.gpus;
  if (request.count != 0 && gpus.empty()) {
    return fail("the container asks for GPUs, but the job has none")
        .help(
            "give the job's runner `gpus`, or pass --drop-option gpus, runtime or device to run without "
            "them");
  }
  add_gpu_options(call.job.engine(), request.count == 0 ? std::vector<Gpu>{} : gpus, made.trusted_options);
  return {};
}

Result<NewContainer> review_call(const SubcommandCall& call) {
  const auto& policy = call.job.setting().spec.container_policy;
  const ContainerOption services_network{"network", call.job.setting().services.network};
  NewContainer made;
  std::vector<ContainerOption> others;
  for (const auto& given : call.parsed.options) {
    const auto option = as_volume_option(given);
    if (auto mount = TRY(mount_from_job(call, option))) {
      made.trusted_options.push_back(*std::move(mount));
    } else if (!is_always_accepted(option) && option != services_network) {
      others.push_back(option);
    }
  }
  auto reviewed = review_options(others, Role::job, true, {.allowed = policy.allowed});
  if (!reviewed)
    return Failure(reviewed.error()).help("{}; --allow-docker allows every call", reviewed.error().help);
  made.container = std::move(reviewed->container);
  made.container.environment = TRY(variables_of(call));
  made.container.command.assign(call.parsed.operands.begin() + 1, call.parsed.operands.end());
  TRY(choose_gpus(call, reviewed->gpus, made));
  choose_network(call, made);
  return made;
}

SubcommandCall without_dropped_options(SubcommandCall call) {
  std::erase_if(call.parsed.options, [&](const ContainerOption& option) {
    const auto& rules = call.job.setting().spec.container_policy.dropped;
    if (!matches_rule(rules, option) && !matches_rule(rules, as_volume_option(option))) return false;
    call.caller.print_error(fmt::format("note: the container runs without {}\n", option.word()));
    return true;
  });
  return call;
}

// Returns whether the container gets the cache.
bool add_compile_cache(const SubcommandCall& call, NewContainer& made) {
  auto& job = call.job;
  auto& container = made.container;
  auto words = job.engine().limits();
  words.emplace_back("--security-opt=label=disable");
  std::ranges::copy_if(made.trusted_options, std::back_inserter(words),
                       [](const auto& word) { return word.starts_with("--volume="); });
  auto options = parse_arguments(words, create_syntax).value_or(ParsedArguments{}).options;
  std::ranges::copy_if(call.parsed.options, std::back_inserter(options),
                       [](const auto& option) { return is_listed("platform user", option.name); });
  for (const auto& volume : container.volumes) {
    if (volume.starts_with('/')) options.push_back({"volume", volume});
  }
  const auto locate = [&](const std::string& directory) -> Result<std::string> {
    const auto found = TRY(call.caller.ask(directory, PathQuestion::Action::make_directory));
    return TRY(job.paths().locate(job.engine(), call.caller, found)).path;
  };
  auto cache = lend_cache(
      job.engine(), {container.image, options, container.environment, call.caller.environment(), locate});
  if (!cache) {
    // A step may pass on its whole environment, which names the job's hook.
    const auto preload = container.environment.find("LD_PRELOAD");
    if (preload != container.environment.end()) preload->second = without_hook(preload->second);
    return false;
  }
  std::ranges::move(cache->mounts, std::back_inserter(made.trusted_options));
  cache->variables.merge(container.environment);
  container.environment = std::move(cache->variables);
  if (!container.command.empty() && needs_launcher(container.command.front()) &&
      call.parsed.values("entrypoint").empty() && !has_entrypoint(job.engine(), container.image)) {
    const auto launcher = launcher_words();
    container.command.insert(container.command.begin(), launcher.begin(), launcher.end());
  }
  return true;
}

Result<OwnContainer> create_container(const SubcommandCall& call, bool is_attached) {
  auto& job = call.job;
  const auto& parsed = call.parsed;
  auto made = TRY(review_call(call));
  const auto image = TRY(job.obtain_image(call.caller, parsed.operands.front(), made.container.options));
  made.container.image = image.reference;

  const auto given_name = parsed.value("name");
  OwnContainer own{.name = job.name_prefix() + (given_name.empty() ? random_name() : given_name),
                   .image_id = image.id,
                   .has_cache = add_compile_cache(call, made)};
  auto& options = made.trusted_options;
  options.insert(options.end(), {"--label=" + job.label(), "--pull=never"});
  if (parsed.has("interactive")) options.emplace_back("--interactive");
  if (parsed.has("tty")) options.emplace_back("--tty");
  if (parsed.has("rm") && !is_attached) options.emplace_back("--rm");
  if (!parsed.values("entrypoint").empty() && made.container.entrypoint.empty())
    options.emplace_back("--entrypoint=");
  own.id = TRY(job.group().create(
      own.name, made.container, options, [&](std::string_view text) { call.caller.print_error(text); },
      call.caller.stop_token()));
  job.add_container(own);
  return own;
}

}  // namespace

bool is_always_accepted(const ContainerOption& option) {
  // On GitHub's runners, each of these networks reaches at most what the job reaches.
  if (option.name == "network") return is_listed("bridge default host none", option.value.value_or(""));
  return is_listed("env env-file quiet sig-proxy", option.name);
}

Result<StringMap> variables_of(const SubcommandCall& call) {
  StringMap variables;
  const auto add = [&](std::span<const std::string_view> assignments) {
    for (auto& [name, value] : parse_assignments(assignments, call.caller.environment()))
      variables[name] = std::move(value);
  };
  for (const auto& file : call.parsed.values("env-file")) {
    const auto text = TRY(call.caller.ask(file, PathQuestion::Action::read)).contents;
    add(split_lines(text));
  }
  const auto given = call.parsed.values("env");
  add(std::vector<std::string_view>(given.begin(), given.end()));
  return variables;
}

Result<int> docker_create(const SubcommandCall& call) {
  auto& job = call.job;
  const bool is_attached = call.name == "run" && !call.parsed.has("detach");
  const auto own = TRY(create_container(without_dropped_options(call), is_attached));
  if (!is_attached) {
    if (call.name == "run") TRY(job.engine().ask({"start", own.name}));
    call.caller.print(own.id + "\n");
    return 0;
  }
  ParsedArguments start{{{"attach"}}, {own.id}};
  if (call.parsed.has("interactive")) start.options.push_back({"interactive"});
  auto status = docker_attach({job, call.caller, "start", start});
  if (call.parsed.has("rm")) {
    job.group().remove(own.name);
    job.forget_container(own.name);
  }
  return status;
}

}  // namespace wheelmill::agent
