#include "agent/isolation/place.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include "agent/compiles.hpp"
#include "agent/isolation/sandbox.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/os.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

StringMap base_environment(const JobSpec& spec, const Layout& layout, const Toolchains& toolchains) {
  StringMap environment{
      {"HOME", layout.home},
      {"USER", layout.user},
      {"LOGNAME", layout.user},
      {"SHELL", "/bin/bash"},
      {"LANG", "C.UTF-8"},
      {"DEBIAN_FRONTEND", "noninteractive"},
      {"PATH", fmt::format("{}/bin:{}/.local/bin:{}", layout.own, layout.home, join(toolchains.path, ":"))},
      {"PIP_CACHE_DIR", layout.downloads + "/pip"},
      {"UV_CACHE_DIR", layout.downloads + "/uv"},
      {"CONDA_PKGS_DIRS", layout.downloads + "/conda"},
      // Hard links cannot cross a sandbox's mounts. Without a sandbox they would let a job edit the shared
      // cache.
      {"UV_LINK_MODE", "copy"},
      // Silence pip's warning about root. A job is root only because the user is root.
      {"PIP_ROOT_USER_ACTION", "ignore"},
  };
  environment.insert(toolchains.environment.begin(), toolchains.environment.end());
  if (spec.isolation == Isolation::container) {
    for (const char* name : {"USER", "LOGNAME", "SHELL", "LANG", "DEBIAN_FRONTEND"}) environment.erase(name);
    environment["PATH"] = layout.own + "/bin:";
  }
  if (spec.allow_docker && spec.isolation != Isolation::none) {
    environment[docker_root_variable] = layout.root;
    environment["DOCKER_HOST"] = fmt::format("unix://{}", job_docker_socket);
  }
  return environment;
}

// Puts wheelmill's sudo, touch and docker first on the job's PATH. The isolation decides which are needed.
Result<> link_shims(const JobSpec& spec, const Layout& layout) {
  Strings names;
  if (spec.isolation != Isolation::none || !spec.allow_docker) names = {"docker", "podman"};
  if (spec.isolation != Isolation::none) names.emplace_back("touch");
  if (spec.isolation == Isolation::sandbox || spec.isolation == Isolation::image) names.emplace_back("sudo");
  for (const auto& name : names) {
    const auto link = fmt::format("{}{}/bin/{}", layout.root, layout.own, name);
    TRY(remove_tree(link));
    TRY(make_link(layout.programs + "/wheelmill-agent", link));
  }
  const auto link = join_path(layout.root + layout.own, docker_link_name);
  TRY(remove_tree(link));
  return make_link(join_path(layout.work, docker_calls_socket), link);
}

// Adds the container image's environment variables, PATH and Python installations to the job.
void merge_image_environment(JobPlace& place) {
  auto image = current_environment();
  auto& path = place.environment["PATH"];
  if (path.ends_with(':')) path += value_or(image, "PATH");
  if (image.contains("LD_PRELOAD") && place.environment.contains("LD_PRELOAD"))
    place.environment["LD_PRELOAD"].insert(0, image["LD_PRELOAD"] + ":");
  place.python_prefixes = find_toolchains(image).python_prefixes;
  place.environment.merge(image);
}

// For a Windows job that runs on another system: provides what Windows scripts most often rely on.
void imitate_windows(JobPlace& place) {
  auto& environment = place.environment;
  environment.insert({{"USERPROFILE", place.home()}, {"TEMP", place.temp}, {"TMP", place.temp}});
  if (find_program("pwsh", environment["PATH"])) {
    place.default_shell = "pwsh";
  } else {
    place.notes.emplace_back(
        "pwsh is not on the PATH, so a Windows job's steps without a `shell` run in bash");
  }
}

}  // namespace

Result<std::string> find_windows_agent(const std::string& programs) {
  auto path = programs + "/windows-x86_64/wheelmill-agent.exe";
  if (is_file(path)) return path;
  return fail("this wheelmill was built without the agent for Windows")
      .help("install mingw-w64 and rebuild wheelmill; see docs/guides/install.md");
}

std::string runner_arch() {
  utsname names{};
  uname(&names);
  return runner_arch(names.machine);
}

std::string runner_arch(std::string_view machine) {
  const StringMap known{
      {"x86_64", "X64"}, {"aarch64", "ARM64"}, {"arm64", "ARM64"}, {"i686", "X86"}, {"armv7l", "ARM"}};
  return value_or(known, machine, machine);
}

std::string login_path_script() {
  return fmt::format("export PATH=\"${{{}:-$PATH}}\"\n", login_path_variable);
}

Layout isolated_layout(const JobSpec& spec, const std::string& job_directory) {
  const std::string own(sandbox_agent_directory);
  const bool as_container = spec.isolation == Isolation::container;
  return {
      .root = job_directory + "/root",
      .home = as_container ? "/github/home" : "/home/runner",
      .work = as_container ? "/__w" : "/home/runner/work",
      .tool_cache = as_container ? "/__t" : "/opt/hostedtoolcache",
      .own = own,
      .programs = own + "/programs",
      .objects = own + "/objects",
      .ledger = own + "/ledger",
      .compile_logs = own + "/logs",
      .downloads = own + "/downloads",
      .shared_tools = own + "/tools",
      .user = getuid() == 0 || spec.is_in_container() ? "root" : "runner",
  };
}

Result<Strings> set_up_job(const JobSpec& spec, const Layout& layout, const Toolchains& toolchains,
                           const NetworkSettings& network, JobPlace place) {
  if (spec.under_wine && (spec.is_in_container() || !spec.services.empty()))
    return fail("containers and services need Linux").help("the wine back end runs a Windows job");
  const auto agent = place.agent = layout.programs + "/wheelmill-agent";
  place.os = os::name();
  place.arch = runner_arch();
  place.isolation = spec.isolation;
  // GitHub uses sh in a `container`, because the image may have no bash.
  if (spec.isolation == Isolation::container) place.default_shell = "sh";
  place.rehearses_windows = spec.asks_for_windows && !spec.under_wine && !spec.is_in_container();
  place.connection_timeout_seconds = spec.connection_timeout_seconds;
  place.workspace = layout.workspace(spec);
  place.temp = layout.work + "/_temp";
  place.tool_cache = layout.tool_cache;
  place.shared_tools = layout.shared_tools;
  place.python_prefixes = toolchains.python_prefixes;
  place.environment.merge(base_environment(spec, layout, toolchains));
  place.secrets = network.secrets;
  for (const auto& directory : {place.workspace, place.temp, place.tool_cache, layout.own + "/bin"}) {
    TRY(make_directories(layout.root + directory));
  }

  TRY(link_shims(spec, layout));

  place.environment.insert(network.environment.begin(), network.environment.end());
  for (const auto& [name, contents] : network.home_files) {
    const auto path = join_path(layout.root + layout.home, name);
    TRY(make_directories(parent_path(path)));
    if (spec.left_directory.empty()) TRY(write_file(path, contents));
  }
  if (!network.stripped.empty()) {
    place.notes.push_back(
        fmt::format("jobs get {} without credentials; pass --share-credentials to include them",
                    join(network.stripped, " and ")));
  }

  if (spec.share_compiles) share_compiles(spec, layout, place);

  const auto file = layout.own + "/place";
  TRY(write_file(layout.root + file, codec::encode(place), 0600));
  return Strings{agent, spec.under_wine ? "wine" : "inner", file};
}

Result<JobPlace> load_place(const std::string& path) {
  auto place = codec::decode<JobPlace>(TRY(read_file(path)));
  if (!place) return fail("{} is damaged", path);
  TRY(remove_tree(path));

  if (!place->container.empty()) merge_image_environment(*place);
  if (place->rehearses_windows) imitate_windows(*place);

  // One call of getconf reports the glibc version and tests that the hook loads. If the image has no getconf,
  // sh tests the hook.
  auto asked = capture({{"getconf", "GNU_LIBC_VERSION"}, place->environment});
  if (!asked) asked = capture({{"sh", "-c", ":"}, place->environment});
  const auto probe = asked.value_or(Captured{});
  if (const auto words = split_words(probe.output); words.size() == 2) place->glibc = words[1];
  if (!place->compile_log.empty() && !probe.error.empty()) {
    place->notes.push_back(fmt::format("the compile cache is disabled, because {} cannot be preloaded: {}",
                                       hook_name, split_lines(probe.error).front()));
    place->environment.erase("LD_PRELOAD");
    place->compile_log.clear();
  }
  return *std::move(place);
}

}  // namespace wheelmill::agent
