#include "agent/isolation/place.hpp"

#include <sys/utsname.h>

#include "agent/isolation/linux.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "compile/sharing.hpp"

namespace wheelmill::agent {
namespace {

StringMap base_environment(const Layout& layout, const Toolchains& toolchains) {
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
      // Hard links cannot leave a sandbox's mount, and elsewhere would let a job edit the shared cache.
      {"UV_LINK_MODE", "copy"},
      // A job is root only because its user is.
      {"PIP_ROOT_USER_ACTION", "ignore"},
  };
  environment.insert(toolchains.environment.begin(), toolchains.environment.end());
  return environment;
}

}  // namespace

std::string runner_arch() {
  utsname names{};
  uname(&names);
  const StringMap known{{"x86_64", "X64"}, {"aarch64", "ARM64"}, {"i686", "X86"}, {"armv7l", "ARM"}};
  return value_or(known, names.machine, names.machine);
}

std::string login_path_script() {
  return fmt::format("export PATH=\"${{{}:-$PATH}}\"\n", login_path_variable);
}

Result<Strings> furnish(const JobSpec& spec, const Layout& layout, const Toolchains& toolchains,
                        const NetworkSettings& network, Strings notes) {
  const auto agent = layout.programs + "/wheelmill-agent";
  JobPlace place{
      .os = "Linux",
      .arch = runner_arch(),
      .workspace = fmt::format("{0}/work/{1}/{1}", layout.home, spec.repository_name),
      .temp = layout.home + "/work/_temp",
      .tool_cache = layout.tool_cache,
      .shared_tools = layout.shared_tools,
      .job_folder = layout.job_folder,
      .python_prefixes = toolchains.python_prefixes,
      .environment = base_environment(layout, toolchains),
      .secrets = network.secrets,
      .notes = std::move(notes),
  };
  for (const auto& folder : {place.workspace, place.temp, place.tool_cache, layout.own + "/bin"}) {
    TRY(make_folders(layout.root + folder));
  }

  place.environment.insert(network.environment.begin(), network.environment.end());
  for (const auto& [name, contents] : network.home_files) {
    const auto path = join_path(layout.root + layout.home, name);
    TRY(make_folders(parent_path(path)));
    if (spec.left_folder.empty()) TRY(write_file(path, contents));
  }
  if (!network.stripped.empty()) {
    place.notes.push_back(fmt::format("jobs get {} without its credentials; --share-credentials passes them",
                                      join(network.stripped, " and ")));
  }

  if (spec.share_compiles) {
    place.compile_log = layout.own + "/compiles";
    place.environment.merge(compile::environment({
        .hook = join_path(layout.programs, hook_name),
        .launcher = agent,
        .objects = layout.objects,
        .ledger = layout.ledger,
        .log = place.compile_log,
        .cpus = spec.cpus > 0 ? spec.cpus : linux_only::usable_cpus(),
        .max_bytes = spec.object_cache_bytes,
        .memory_bytes = compile::memory_limit(spec.memory_bytes),
        .verify_percent = spec.verify_percent,
    }));
  }

  const auto file = layout.own + "/place";
  TRY(write_file(layout.root + file, codec::encode(place), 0600));
  return Strings{agent, "inner", file};
}

Result<JobPlace> load_place(const std::string& path) {
  auto place = codec::decode<JobPlace>(TRY(read_file(path)));
  if (!place) return fail("{} is damaged", path);
  TRY(remove_tree(path));

  // One program tells the C library's version, and whether the hook loads.
  const auto probe = capture({{"getconf", "GNU_LIBC_VERSION"}, place->environment}).value_or(Captured{});
  if (const auto words = split_words(probe.output); words.size() == 2) place->glibc = words[1];
  if (!place->compile_log.empty() && !probe.error.empty()) {
    place->notes.push_back(fmt::format("no compile is shared, since {} cannot be preloaded: {}", hook_name,
                                       split_lines(probe.error).front()));
    place->environment.erase("LD_PRELOAD");
    place->compile_log.clear();
  }
  return *std::move(place);
}

}  // namespace wheelmill::agent
