#include "app/prepare/arguments.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "agent/isolation/place.hpp"
#include "app/config/installation.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "run/prepare/runnable.hpp"

namespace wheelmill::app {

Result<int> parse_count(const std::string& text, std::string_view option, int fallback) {
  if (text.empty()) return fallback;
  const auto count = parse_integer(text).value_or(0);
  if (count < 1 || count > 4096)
    return fail("invalid {} \"{}\": expected a number from 1 to 4096", option, text);
  return static_cast<int>(count);
}

namespace {

// `--secret NAME` reads the value from the environment or the terminal, which keeps it out of the shell's
// history.
Result<std::string> value_of_secret(const std::string& name) {
  const auto environment = current_environment();
  for (const auto& spelled : {name, to_upper(name)}) {
    if (environment.contains(spelled)) return environment.at(spelled);
  }
  // Text that does not look like a name may be the secret itself, so it must not be printed.
  const bool is_name =
      !name.empty() && name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos;
  if (is_name && isatty(STDIN_FILENO) == 1) {
    const char* typed = getpass(fmt::format("The secret {}: ", name).c_str());
    if (typed != nullptr && *typed != '\0') return typed;
  }
  return fail("{} has no value, and no environment variable has that name",
              is_name ? "--secret " + name : "a --secret")
      .help("write --secret NAME=VALUE");
}

Result<StringMap> read_secrets(Strings items) {
  for (auto& item : items) {
    if (!item.contains('=')) item += "=" + TRY(value_of_secret(item));
  }
  StringMap secrets;
  for (auto& [name, value] : TRY(parse_pairs(items, "--secret"))) secrets[to_upper(name)] = std::move(value);
  // This token is not valid on GitHub, but workflows expect to have one.
  secrets.emplace("GITHUB_TOKEN", "ghs_" + random_name(36));
  return secrets;
}

// act writes KEY:VALUE.
Result<workflow::Pairs> parse_matrix(Strings items) {
  for (auto& item : items) {
    if (!item.contains('=') && item.contains(':')) item[item.find(':')] = '=';
  }
  return parse_pairs(items, "--matrix");
}

Result<agent::JobSpec> make_job_spec(const Arguments& arguments, const Settings& settings) {
  agent::JobSpec spec{
      .cache_directory = settings.cache_directory,
      .mounts = settings.mounts,
      .hidden = {settings.runs_directory, settings.releases_directory},
      .offline = arguments.offline,
      .allow_root = arguments.allow_root,
      .allow_docker = arguments.allow_docker || settings.containers.allow_docker,
      .share_credentials = arguments.share_credentials,
      .share_compiles = !arguments.no_compile_cache,
      .compile_options =
          TRY(parse_compile_flags(arguments.compile_flags, {.cache_bytes = settings.object_cache_bytes})),
      .max_kept_jobs = settings.failed_jobs,
      .container_engine = settings.container_engine,
  };
  for (const auto& given : arguments.mounts) {
    const auto path = absolute_path(given, TRY(current_directory()));
    std::erase_if(spec.mounts, [&](const agent::Mount& mount) { return mount.path == path; });
    spec.mounts.push_back({path});
  }
  for (const auto& mount : spec.mounts) {
    if (!file_info(mount.path)) return fail_errno("mount", mount.path);
  }
  return spec;
}

Result<backend::ContainerPolicy> make_policy(const Arguments& arguments, backend::ContainerPolicy policy) {
  for (auto& [image, other] : TRY(parse_pairs(arguments.images, "--image")))
    policy.images[image] = std::move(other);
  policy.allowed.insert(policy.allowed.end(), arguments.allowed_options.begin(),
                        arguments.allowed_options.end());
  policy.dropped.insert(policy.dropped.end(), arguments.dropped_options.begin(),
                        arguments.dropped_options.end());
  policy.allow_docker |= arguments.allow_docker;
  return policy;
}

// --runner changes only the back end of the label's runner. The runner's other settings stay.
Result<> map_label(const std::string& label, std::string_view choice, backend::RunnersByLabel& runners) {
  const auto known = runners.find(label);
  backend::Runner runner{
      label,
      TRY(backend::with_backend(known == runners.end() ? backend::Offer{} : known->second.offer, choice))};
  runners.erase(label);
  runners.emplace(label, std::move(runner));
  return {};
}

void remove_sandbox(backend::Offer& offer) {
  if (offer.backend == backend::Backend::sandbox) offer.backend = backend::Backend::host;
  if (offer.is_remote()) offer.sandboxed = false;
}

}  // namespace

Result<workflow::Pairs> parse_pairs(const Strings& items, std::string_view option) {
  workflow::Pairs pairs;
  for (const auto& item : items) {
    const size_t equals = item.find('=');
    if (equals == 0) return fail("{} takes KEY=VALUE, but the key is empty", option);
    if (equals == std::string::npos) return fail("{} takes KEY=VALUE, but got \"{}\"", option, item);
    pairs.emplace_back(item.substr(0, equals), item.substr(equals + 1));
  }
  return pairs;
}

Result<StringMap> parse_map(const Strings& items, std::string_view option) {
  const auto pairs = TRY(parse_pairs(items, option));
  return StringMap(pairs.rbegin(), pairs.rend());
}

Result<run::Options> make_run_options(const Arguments& arguments, const Settings& settings) {
  // Cells mostly wait for the network or for each other's compiles, so even a small machine runs several.
  const int usual_parallel = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 4, 16);
  run::Options options{
      .runners = {settings.runners,
                  TRY(backend::with_backend({}, arguments.backend.empty() ? "sandbox" : arguments.backend)),
                  agent::runner_arch()},
      .containers = TRY(make_policy(arguments, settings.containers)),
      .agent_program = TRY(agent_directory()) + "/wheelmill-agent",
      .job_spec = TRY(make_job_spec(arguments, settings)),
      .parallel_jobs =
          static_cast<size_t>(TRY(parse_count(arguments.parallel, "--parallel", usual_parallel))),
      .secrets = TRY(read_secrets(arguments.secrets)),
      .environment = TRY(parse_map(arguments.environment, "--env")),
      .selection = {arguments.jobs, TRY(parse_matrix(arguments.matrix))},
      .builtins = !arguments.no_builtin,
      .aliases = settings.aliases,
  };
  const auto chosen = TRY(parse_pairs(arguments.runners, "--runner"));
  auto platforms = arguments.act_platforms;
  std::erase_if(platforms, [&](const Platform& platform) {
    const auto names_it = [&](const auto& pair) { return to_lower(pair.first) == platform.label; };
    return std::ranges::any_of(chosen, names_it) ||
           (!arguments.backend.empty() && backend::means_this_machine(platform.label, options.runners.arch));
  });
  for (const auto& text : arguments.platforms) platforms.push_back(TRY(parse_platform(text)));
  TRY(map_platforms(platforms, options.runners));
  for (const auto& [label, name] : chosen) TRY(map_label(to_lower(label), name, options.runners.mapped));
  if (arguments.no_sandbox) {
    remove_sandbox(options.runners.usual);
    for (auto& [label, runner] : options.runners.mapped) remove_sandbox(runner.offer);
  }
  if (arguments.only_runnable) options.selection.why_left_out = run::without_runner(options.runners);
  return options;
}

Result<StringMap> find_mirrors(const Arguments& arguments, const Settings& settings) {
  auto mirrors = settings.mirrors;
  for (const auto& [name, path] : TRY(parse_pairs(arguments.mirrors, "--mirror"))) {
    TRY(check_repository_name(name));
    const auto& directory = mirrors[to_lower(name)] = absolute_path(path, TRY(current_directory()));
    if (!is_directory(directory)) return fail("the mirror of {} is not a directory: {}", name, directory);
  }
  return mirrors;
}

}  // namespace wheelmill::app
