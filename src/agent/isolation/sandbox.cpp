#include "agent/isolation/sandbox.hpp"

#include <unistd.h>

#include <algorithm>

#include "agent/isolation/local_index.hpp"
#include "agent/isolation/place.hpp"
#include "agent/isolation/root_tree.hpp"
#include "agent/isolation/settings_files.hpp"
#include "agent/outer/cache_directory.hpp"
#include "agent/outer/privacy.hpp"
#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

// The capabilities that package managers need. Those for mounts, swap, devices and network setup are dropped.
constexpr std::array kept_capabilities{"CHOWN",       "DAC_OVERRIDE",    "FOWNER", "FSETID",
                                       "KILL",        "SETGID",          "SETUID", "SETFCAP",
                                       "AUDIT_WRITE", "NET_BIND_SERVICE"};

bool within_any(const std::string& path, const Strings& directories) {
  return std::ranges::any_of(directories, [&](const auto& directory) { return is_within(path, directory); });
}

// Mounts the system directories. Returns the private directories inside them that were hidden.
Result<Strings> show_system(RootTree& tree, Strings private_directories) {
  for (const auto name : system_directories) {
    const std::string directory(name);
    const auto target = read_link(directory);
    TRY(target ? tree.put_link(directory, *target) : tree.show(directory));
  }
  TRY(tree.cover("/tmp", 01777));
  TRY(tree.cover("/var/tmp", 01777));
  TRY(tree.cover_with_memory("/run"));
  TRY(tree.cover("/run/lock", 01777));
  for (const char* directory : {"/mnt", "/root"}) TRY(tree.cover(directory, 0755));

  Strings hidden{"/var/tmp"};
  for (auto& directory : private_directories) directory = real_path(directory).value_or("/");
  std::ranges::sort(private_directories);
  for (const auto& directory : private_directories) {
    if (!in_system_directory(directory) || parent_path(directory) == "/" || within_any(directory, hidden))
      continue;
    TRY(tree.cover(directory, 0755));
    hidden.push_back(directory);
  }
  return hidden;
}

// Shows paths that the system directories do not make visible. A path through a symbolic link is shown under
// both the given name and the real name.
Result<> show_extras(RootTree& tree, const Strings& paths, const Strings& hidden) {
  Strings names = paths;
  for (const auto& path : paths) names.push_back(real_path(path).value_or(path));
  std::ranges::sort(names);
  Strings shown;
  for (const auto& path : names) {
    const bool visible = (in_system_directory(path) && !within_any(path, hidden)) || within_any(path, shown);
    if (visible || parent_path(path) == path) continue;
    TRY(tree.show(path));
    shown.push_back(path);
  }
  return {};
}

// Removes the credentials from the settings files that the job can see, or adds them to the secrets.
Result<> guard_settings_files(RootTree& tree, const Toolchains& toolchains, const JobSpec& spec,
                              NetworkSettings& network) {
  for (const auto& path : find_settings_files(toolchains)) {
    const bool is_passed =
        spec.share_credentials || std::ranges::any_of(spec.mounts, [&](const Mount& mount) {
          return mount.writable && is_within(path, mount.path);
        });
    if (is_passed) {
      network.admit(path, read_settings_file(path), true);
    } else if (tree.has_file(path)) {
      const auto text = read_settings_file(tree.root() + path);
      if (const auto shown = network.admit(path, text, false); shown != text)
        TRY(tree.replace_file(path, shown));
    }
  }
  return {};
}

// Returns the text of a passwd or group file, with `entry` replacing any line that has the same name or id.
std::string with_account(const std::string& file, const std::string& entry) {
  const auto own = split(entry, ':');
  const auto others = read_file(file).value_or("");
  auto text = entry + "\n";
  for (const auto line : split_lines(others)) {
    const auto fields = split(line, ':');
    if (fields.size() > 2 && fields[0] != own[0] && fields[2] != own[2]) text.append(line).append("\n");
  }
  return text;
}

// Adjusts system files for the job. A write can fail only in a read-only directory. The tree already has a
// note about that, so errors are ignored.
void adapt_system(RootTree& tree, const Layout& layout, bool user_namespace) {
  const auto account = fmt::format("{}:x:{}:{}::{}:/bin/bash", layout.user, getuid(), getgid(), layout.home);
  best_effort(tree.put_file("/etc/passwd", with_account("/etc/passwd", account), 0644));
  best_effort(tree.put_file("/etc/profile.d/00-wheelmill.sh", login_path_script(), 0644));
  best_effort(tree.put_link("/usr/bin/sudo", layout.programs + "/wheelmill-agent"));
  // /etc/resolv.conf is often a symbolic link into /run, which the sandbox hides.
  if (const auto resolver = read_file("/etc/resolv.conf"); resolver && read_link("/etc/resolv.conf")) {
    best_effort(tree.put_file("/etc/resolv.conf", *resolver, 0644));
  }
  if (!user_namespace) return;
  const auto group = fmt::format("{}:x:{}:", getgid() == 0 ? "root" : "runner", getgid());
  best_effort(tree.put_file("/etc/group", with_account("/etc/group", group), 0644));
  if (is_directory("/etc/apt/apt.conf.d")) {
    best_effort(tree.put_file("/etc/apt/apt.conf.d/99wheelmill", "APT::Sandbox::User \"root\";\n", 0644));
  }
}

Result<Layout> share_directories(RootTree& tree, const JobSpec& spec, const JobResources& resources) {
  const CacheDirectory cache{spec.cache_directory};
  auto layout = isolated_layout(spec, resources.directory);
  if (!make_directories(tree.root() + layout.tool_cache))
    layout.tool_cache = layout.home + "/hostedtoolcache";
  // Installed tools record their own path, so sandboxed jobs and host jobs have separate tool directories.
  const StringMap shared{{layout.objects, cache.objects()},
                         {layout.ledger, resources.ledger},
                         {layout.compile_logs, resources.compile_logs()},
                         {layout.downloads, cache.downloads()},
                         {layout.shared_tools, cache.tools() + "/sandbox"}};
  for (const auto& [path, source] : shared) {
    TRY(make_directories(source));
    TRY(tree.bind(source, path, true));
  }
  TRY(tree.bind(parent_path(TRY(own_program())), layout.programs, false));
  if (!resources.docker_socket.empty())
    TRY(tree.bind(resources.docker_socket, std::string(job_docker_socket), true));
  return layout;
}

Strings bubblewrap_options(const JobSpec& spec, const std::string& root, const std::vector<Gpu>& gpus) {
  Strings options{"--bind", root, "/", "--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys"};
  options.insert(options.end(), {"--unshare-pid", "--unshare-ipc", "--unshare-uts", "--die-with-parent"});
  options.insert(options.end(), {"--chdir", "/", "--chmod", "1777", "/dev/shm"});
  for (const auto& node : device_nodes(gpus)) options.insert(options.end(), {"--dev-bind", node, node});
  if (spec.offline) options.emplace_back("--unshare-net");
  if (getuid() == 0) {
    // Root can change kernel settings through these paths without any capability, so make them read-only.
    for (const char* path : {"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs"}) {
      options.insert(options.end(), {"--ro-bind-try", path, path});
    }
    options.insert(options.end(), {"--cap-drop", "ALL"});
    for (const char* name : kept_capabilities)
      options.insert(options.end(), {"--cap-add", std::string("CAP_") + name});
  }
  return options;
}

}  // namespace

Result<Command> prepare_sandbox(const JobSpec& spec, const JobResources& resources) {
  const auto user = current_environment();
  const auto toolchains = find_toolchains(user);
  auto network = TRY(read_network_settings(user, spec.share_credentials));
  const auto bubblewrap = find_program("bwrap", join(toolchains.path, ":"));
  if (!bubblewrap) {
    return fail("the sandbox cannot start: bwrap is not on the PATH")
        .help(
            "install the package bubblewrap; without root, run `micromamba create -p ~/bubblewrap -c "
            "conda-forge bubblewrap` and add ~/bubblewrap/bin to your PATH");
  }

  const bool user_namespace = TRY(os::enter_mount_namespace());
  RootTree tree(resources.directory, resources.skeleton, user_namespace);
  auto private_directories = spec.hidden;
  private_directories.insert(private_directories.end(),
                             {value_or(user, "HOME", "/"), common_directory_of(spec.cache_directory),
                              parent_path(resources.directory)});
  const auto hidden = TRY(show_system(tree, private_directories));

  auto extras = toolchains.directories;
  std::ranges::move(driver_directories(resources.gpus), std::back_inserter(extras));
  for (const auto& [path, use] : network.paths)
    std::ranges::move(visible_parts(path, use), std::back_inserter(extras));
  for (const auto& mount : spec.mounts) {
    if (!file_info(mount.path)) return fail_errno("mount", mount.path);
    if (!mount.writable) extras.push_back(mount.path);
  }
  TRY(show_extras(tree, extras, hidden));
  // A local index without any packages must still exist, or uv fails.
  for (const auto& [path, use] : network.paths) {
    if (is_directory(path) && !link_info(tree.root() + path)) TRY(tree.cover(path, 0755));
  }
  for (const auto& [path, target] : toolchains.links) {
    if (!link_info(tree.root() + path)) TRY(tree.put_link(path, target));
  }
  // This must run before the writable mounts are added, or it would change the user's real files.
  TRY(guard_settings_files(tree, toolchains, spec, network));
  for (const auto& mount : spec.mounts) {
    if (mount.writable) TRY(tree.bind(mount.path, mount.path, true));
  }

  const auto layout = TRY(share_directories(tree, spec, resources));
  adapt_system(tree, layout, user_namespace);
  auto place = resources.place;
  place.notes = tree.notes();
  if (spec.under_wine) place.environment["WINEPATH"] = value_or(user, "WINEPATH");
  const auto inner = TRY(set_up_job(spec, layout, toolchains, network, std::move(place)));

  auto arguments = bubblewrap_options(spec, tree.root(), resources.gpus);
  arguments.insert(arguments.begin(), *bubblewrap);
  arguments.insert(arguments.end(), inner.begin(), inner.end());
  // Pass an empty environment, because a job can read bubblewrap's environment in /proc.
  return Command{std::move(arguments), StringMap{}};
}

}  // namespace wheelmill::agent
