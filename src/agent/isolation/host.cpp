#include "agent/isolation/host.hpp"

#include <unistd.h>

#include "agent/isolation/place.hpp"
#include "agent/isolation/settings_files.hpp"
#include "agent/outer/cache_directory.hpp"
#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

constexpr std::string_view refusing_sudo = R"(#!/bin/sh
echo "sudo: refused, because the host back end would run this on your own system" >&2
echo "help: use the sandbox, or pass --allow-root if you have read the workflow" >&2
exit 1
)";

}  // namespace

Result<Layout> host_layout(const JobSpec& spec, const JobResources& resources) {
  const CacheDirectory cache{spec.cache_directory};
  return Layout{
      .home = resources.directory + "/home",
      .work = resources.directory + "/home/work",
      .tool_cache = resources.directory + "/hostedtoolcache",
      .own = resources.directory + "/agent",
      .programs = parent_path(TRY(own_program())),
      .objects = cache.objects(),
      .ledger = resources.ledger,
      .compile_logs = resources.compile_logs(),
      .downloads = cache.downloads(),
      .shared_tools = cache.tools() + "/host",
      .user = value_or(current_environment(), "USER", "runner"),
  };
}

Result<Command> prepare_host(const JobSpec& spec, const JobResources& resources) {
  if (spec.offline)
    return fail("the host back end cannot block network access").help("remove --offline, or use the sandbox");
  if (geteuid() == 0 && !spec.allow_root) {
    return fail("the host back end would run the workflow as root on your own system")
        .help(
            "some workflows delete system directories and swap files; use the sandbox, or pass --allow-root "
            "if you have read this workflow");
  }

  const auto user = current_environment();
  const auto layout = TRY(host_layout(spec, resources));
  auto place = resources.place;
  place.environment.merge(visibility_variables(resources.gpus));
  const auto toolchains = find_toolchains(user);
  auto network = TRY(read_network_settings(user, spec.share_credentials));
  // Files cannot be hidden from a job on the host, so mask the credentials in these files instead.
  for (const auto& file : find_settings_files(toolchains))
    network.admit(file, read_settings_file(file), true);
  auto arguments = TRY(set_up_job(spec, layout, toolchains, network, std::move(place)));
  if (spec.left_directory.empty()) TRY(write_file(layout.home + "/.profile", login_path_script()));
  if (!spec.allow_root) {
    TRY(write_file(layout.own + "/bin/sudo", refusing_sudo, 0777));
    os::forbid_new_privileges();
  }
  os::die_with_parent();
  return Command{std::move(arguments), StringMap{}};
}

}  // namespace wheelmill::agent
