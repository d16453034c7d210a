#include "agent/docker/container_cache.hpp"

#include <unistd.h>

#include "agent/containers/group.hpp"
#include "agent/isolation/place.hpp"
#include "base/os.hpp"
#include "compile/hook/names.h"
#include "compile/settings.hpp"

namespace wheelmill::agent {
namespace {

std::string lent_program(std::string_view name) { return join_path(container_programs, name); }

void keep_for_owner(const std::string& directory) {
  if (!os::keep_new_files_for_owner(directory)) return;
  for (const auto& name : list_directory(directory).value_or(Strings{}))
    keep_for_owner(join_path(directory, name));
}

Result<ContainerCache> describe_cache(const ContainerEngine& engine, const CacheRequest& request) {
  const auto& build = request.build_environment;
  ContainerCache cache;
  const auto mount = [&](const std::string& directory, const std::string& target, bool writable) -> Result<> {
    if (!directory.starts_with('/')) return fail("the build has no compile cache");
    const auto source = TRY(request.locate(directory));
    // docker's root is the real root, and its files would stay in the user's cache for good.
    if (writable && !engine.is_podman && geteuid() != 0) keep_for_owner(source);
    if (source.find_first_of(",\"\n") != std::string::npos) return fail("cannot mount {}", source);
    // Unlike --volume, --mount makes no directory if the engine runs on another machine.
    cache.mounts.push_back(
        fmt::format("--mount=type=bind,source={},target={}{}", source, target, writable ? "" : ",readonly"));
    return {};
  };
  const auto own = parent_path(container_programs);
  const auto log = value_or(build, "WHEELMILL_COMPILE_LOG");
  TRY(mount(parent_path(value_or(build, "WHEELMILL_LAUNCHER")), std::string(container_programs), false));
  TRY(mount(value_or(build, "WHEELMILL_OBJECTS"), own + "/objects", true));
  TRY(mount(value_or(build, "WHEELMILL_LEDGER"), own + "/ledger", true));
  TRY(mount(parent_path(log), own + "/logs", true));

  cache.variables = {{"WHEELMILL_LAUNCHER", lent_program("wheelmill-agent")},
                     {"WHEELMILL_OBJECTS", own + "/objects"},
                     {"WHEELMILL_LEDGER", own + "/ledger"},
                     {"WHEELMILL_COMPILE_LOG", own + "/logs/" + file_name(log)}};
  Strings passed{compile::scope_variable, "WHEELMILL_KEEP_JOBS"};
  passed.insert(passed.end(), compile::Options::variables.begin(), compile::Options::variables.end());
  for (const auto& name : passed) {
    if (build.contains(name) && !request.container_environment.contains(name))
      cache.variables[name] = value_or(build, name);
  }
  for (const char* variable : {compile::helper_variable, compile::pool_variable}) {
    const auto socket = value_or(build, variable);
    if (!socket.starts_with('/')) continue;
    // A build inside another has its own log, but the outer build's sockets.
    const bool is_beside_log = parent_path(socket) == parent_path(log);
    const auto target = join_path(own, is_beside_log ? "logs" : file_name(socket));
    if (!is_beside_log) TRY(mount(parent_path(socket), target, false));
    cache.variables[variable] = join_path(target, file_name(socket));
  }
  return cache;
}

// With this variable, glibc's loader lists a program's libraries instead of running it. The program runs only
// if it is static, or uses another C library.
bool loads_hook(const std::string& program) {
  const auto listed = capture({{program, "--version"},
                               StringMap{{"PATH", environment_value("PATH") + ":/usr/bin:/bin"},
                                         {"LD_PRELOAD", lent_program(hook_name)},
                                         {"LD_TRACE_LOADED_OBJECTS", "1"},
                                         {"LD_BIND_NOW", "1"},
                                         {"LD_WARN", "1"}}});
  return listed && listed->error.empty() && listed->output.contains(hook_name) &&
         !listed->output.contains("not found");
}

}  // namespace

std::optional<ContainerCache> lend_cache(const ContainerEngine& engine, const CacheRequest& request) {
  auto cache = describe_cache(engine, request);
  if (!cache) return std::nullopt;
  Strings probe{"run",
                "--rm",
                "--label=wheelmill",
                "--network=none",
                "--pull=never",
                "--no-healthcheck",
                "--entrypoint=" + lent_program("wheelmill-agent")};
  for (const auto& option : request.options) {
    // A mount may provide the container's programs.
    if (is_listed("arch mount platform security-opt ulimit user userns volume volumes-from", option.name))
      probe.push_back(option.word());
  }
  for (const auto& part : {cache->mounts, Strings{request.image, "probe-hook"}})
    probe.insert(probe.end(), part.begin(), part.end());
  const auto images_own = engine.ask(probe);
  if (!images_own) return std::nullopt;

  // The hook goes last, because a sanitizer's runtime must be preloaded first.
  const auto others = without_hook(value_or(request.container_environment, "LD_PRELOAD", *images_own));
  cache->variables["LD_PRELOAD"] = (others.empty() ? "" : others + ":") + lent_program(hook_name);
  return *std::move(cache);
}

Result<int> probe_hook() {
  for (const char* program : {"sh", "bash", "make", "gcc", "python3"}) {
    if (!loads_hook(program)) continue;
    TRY(write_all(STDOUT_FILENO, environment_value("LD_PRELOAD")));
    return 0;
  }
  return fail("{} cannot be preloaded in this image", hook_name);
}

bool needs_launcher(const std::string& program) { return compiler_family(program.c_str()) != family_none; }

Strings launcher_words() { return {lent_program("wheelmill-agent"), "launch"}; }

bool has_entrypoint(const ContainerEngine& engine, const std::string& image) {
  const auto entrypoint = engine.ask({"image", "inspect", "--format={{json .Config.Entrypoint}}", image});
  return !entrypoint || !is_listed("null []", *entrypoint);
}

std::string without_hook(std::string_view preload) {
  Strings others;
  const auto spaced = replace_all(preload, ":", " ");
  for (const auto library : split_words(spaced)) {
    if (file_name(library) != hook_name) others.emplace_back(library);
  }
  return join(others, ":");
}

}  // namespace wheelmill::agent
