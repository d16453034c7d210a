#include "app/builds/build_cache.hpp"

#include "agent/docker/container_cache.hpp"
#include "agent/outer/cache_directory.hpp"
#include "app/config/installation.hpp"
#include "app/config/settings.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "compile/admission/cgroup.hpp"
#include "pool/runners.hpp"

namespace wheelmill::app {
namespace {

Result<compile::Settings> local_settings(const Settings& settings, const CompileFlags& flags,
                                         const std::string& log) {
  const agent::CacheDirectory cache{settings.cache_directory};
  const auto programs = TRY(agent_directory());
  // Inside a wheelmill job, use that job's ledger, so that all compiles on the machine share the same CPU and
  // memory limits.
  const auto outer = compile::read_settings(current_environment());
  const bool is_nested = !outer.ledger.empty();
  auto defaults = outer.options;
  if (!is_nested) defaults.cpus = 0;
  defaults.cache_bytes = settings.object_cache_bytes;
  compile::Settings sharing{
      .hook = programs + "/libwheelmill-hook.so",
      .launcher = programs + "/wheelmill-agent",
      .objects = cache.objects(),
      .ledger = is_nested ? outer.ledger : cache.ledger(),
      .log = log,
      .options = compile::fit_to_machine(TRY(parse_compile_flags(flags, defaults))),
      .pool = outer.pool,
  };
  for (const auto& file : {sharing.hook, sharing.launcher}) {
    if (!is_file(file))
      return fail("{} is missing", file)
          .help("the installation's bin and libexec must be in the same directory");
  }
  if (sharing.hook.find_first_of(" :") != std::string::npos) {
    return fail("{} cannot be preloaded, since its path has a space or a colon", sharing.hook)
        .help("install wheelmill in another directory");
  }
  TRY(make_directories(sharing.objects));
  TRY(make_directories(sharing.ledger));
  return sharing;
}

}  // namespace

Result<BuildCache> BuildCache::open(const BuildArguments& arguments, const std::string& directory,
                                    const std::function<void(const std::string&)>& warn) {
  const auto settings = TRY(load_settings());
  const auto place = TRY(real_path(directory));
  BuildCache cache;
  cache.settings_ = TRY(local_settings(settings, arguments.compile_flags, place + "/compiles"));
  TRY(cache.connect(arguments.remote, settings.remote, place, warn));
  if (!arguments.compile_on.empty()) cache.settings_.pool.clear();
  if (auto runners = TRY(pool::choose_runners(arguments.compile_on, settings.runners)); !runners.empty()) {
    cache.settings_.pool = place + "/pool";
    cache.workers_ = TRY(BuildWorkers::start(std::move(runners), settings, cache.settings_.pool, warn));
  }
  return cache;
}

Result<> BuildCache::connect(const remote::Choice& flags, const remote::Choice& configured,
                             const std::string& directory,
                             const std::function<void(const std::string&)>& warn) {
  const auto environment = current_environment();
  auto choice = TRY(remote::choose(flags, environment, configured));
  credential_variables_ = remote::credential_variables(choice.url);
  // The job or the action around this build has credentials that this process lacks.
  const auto outer = compile::read_settings(environment);
  if (!outer.helper.empty() && (flags.url.empty() || flags.url == remote::github_store_url)) {
    if (flags.scope.empty() && flags.mode.empty()) {
      settings_.helper = outer.helper;
      settings_.scope = outer.scope;
      return {};
    }
    // The outer helper has its own scope and mode, so it could read or write what these flags forbid.
    warn(
        "this build uses no remote store, because --remote-scope and --remote-mode cannot change the job's "
        "store; "
        "set them for the action or for `wheelmill run`");
    choice.url.clear();
  }

  remote_ = remote::open_remote_cache(choice, remote::trigger_in(environment), warn);
  settings_.scope = choice.url.empty() && !outer.scope.empty() ? outer.scope : remote_.policy.local_scope;
  if (!remote_.helper) return {};
  settings_.helper = directory + "/helper";
  server_ = TRY(remote::HelperServer::start(*remote_.helper, settings_.helper));
  return {};
}

StringMap BuildCache::variables() const {
  auto variables = compile::environment(settings_);
  const auto others = agent::without_hook(environment_value("LD_PRELOAD"));
  if (!others.empty()) variables["LD_PRELOAD"] += ":" + others;
  return variables;
}

StringMap BuildCache::build_environment() const {
  auto inherited = current_environment();
  for (const auto& name : credential_variables_) inherited.erase(name);
  for (const char* name : {compile::helper_variable, compile::scope_variable, compile::pool_variable})
    inherited.erase(name);
  auto environment = variables();
  environment.merge(inherited);
  return environment;
}

BuildResult BuildCache::finish(const std::stop_token& stop) const {
  BuildResult result{compile::parse_records(read_file(settings_.log).value_or(""))};
  if (workers_) result.workers = workers_->finish();
  if (const auto& helper = remote_.helper)
    result.remote_summary = remote::describe_usage(helper->url(), helper->policy(), helper->finish(stop));
  return result;
}

}  // namespace wheelmill::app
