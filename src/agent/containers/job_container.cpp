#include "agent/containers/job_container.hpp"
#include "agent/containers/policy.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "agent/isolation/local_index.hpp"
#include "agent/outer/cache_directory.hpp"
#include "base/encoding.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// The container's bind mounts. Each map goes from the path in the container to the path on the machine.
struct Binds {
  StringMap writable;
  StringMap read_only;
};

// Mounts the user's certificates and local indexes among the agent's own files, and updates the settings that
// name them. This leaves the image's own certificates unchanged.
Result<> move_network_files(NetworkSettings& network, const Layout& layout, Binds& binds) {
  std::vector<std::pair<std::string, PathUse>> paths(network.paths.begin(), network.paths.end());
  std::ranges::sort(paths, std::greater(), [](const auto& item) { return item.first.size(); });
  int number = 0;
  for (const auto& [path, use] : paths) {
    const auto target = fmt::format("{}/network/{}-{}", layout.own, number++, file_name(path));
    if (is_directory(path)) TRY(make_directories(layout.root + target));
    for (const auto& part : visible_parts(path, use)) {
      if (const auto source = real_path(part)) binds.read_only[target + part.substr(path.size())] = *source;
    }
    for (auto* texts : {&network.environment, &network.home_files}) {
      for (auto& [name, text] : *texts) text = replace_all(text, path, target);
    }
  }
  return {};
}

bool names_network(const Container& container) {
  return std::ranges::any_of(container.options,
                             [](const auto& option) { return option.starts_with("--network="); });
}

void add_network_options(const JobSpec& spec, const Services& services, Strings& options) {
  if (names_network(spec.container)) return;
  if (uses_host_network(spec)) {
    options.emplace_back("--network=host");
  } else if (!services.network.empty()) {
    options.push_back("--network=" + services.network);
    options.insert(options.end(), services.host_options.begin(), services.host_options.end());
  } else if (spec.offline) {
    options.emplace_back("--network=none");
  }
}

Result<> check_devices(const Container& container) {
  const auto node = missing_device(container);
  if (!node) return {};
  return fail("the container needs the device {}, which does not exist on this machine", *node)
      .help("pass --drop-option device to run the container without devices");
}

// Mounts the machine's node, uv and micromamba. Actions need them to run and to install Python or a toolkit,
// and few images have them. Each is a single file that runs on most Linux systems.
void lend_programs(const std::string& directory, Binds& binds) {
  constexpr uint64_t max_script_size = 1'000'000;
  if (const auto node = capture({{"node", "-p", "process.execPath"}}); node && node->status == 0)
    binds.read_only[directory + "/node"] = trim(node->output);
  for (const char* name : {"uv", "micromamba"}) {
    const auto program = real_path(find_program(name, environment_value("PATH")).value_or("/nonexistent"));
    if (program && file_info(*program).value_or(FileInfo{}).size > max_script_size)
      binds.read_only[join_path(directory, name)] = *program;
  }
}

// Makes a tree writable by everyone, because the image may run as any user. The job's private directory above
// the tree keeps the machine's other users out.
void open_to_all(const std::string& path) {
  const auto info = link_info(path);
  if (!info || info->kind == FileKind::link) return;
  chmod(path.c_str(), info->kind == FileKind::directory ? 0777 : info->mode | 0666);
  for (const auto& name : list_directory(path).value_or(Strings{})) open_to_all(join_path(path, name));
}

Result<Binds> find_binds(const JobSpec& spec, const Layout& layout, const JobResources& resources) {
  const CacheDirectory cache{spec.cache_directory};
  // Each image gets its own download cache, because pip caches wheels that work only on the system that built
  // them.
  const auto image = to_percent_encoded(spec.container.image).substr(0, 200);
  Binds binds{{{layout.objects, cache.objects()},
               {layout.ledger, resources.ledger},
               {layout.compile_logs, resources.compile_logs()},
               {layout.downloads, fmt::format("{}/image-{}", cache.downloads(), image)},
               {layout.shared_tools, cache.tools() + "/containers"}},
              {{layout.programs, parent_path(TRY(own_program()))}}};
  for (const auto& path : {layout.home, layout.work, layout.tool_cache, layout.own})
    binds.writable[path] = layout.root + path;
  for (const auto& [path, source] : binds.writable) TRY(make_directories(source));
  return binds;
}

}  // namespace

void add_gpu_options(const ContainerEngine& engine, const std::vector<Gpu>& gpus, Strings& options) {
  Strings nvidia;
  std::vector<Gpu> amd;
  for (const auto& gpu : gpus) gpu.vendor == Vendor::amd ? amd.push_back(gpu) : nvidia.push_back(gpu.id);
  for (const auto& node : device_nodes(amd)) options.push_back("--device=" + node);
  // These options use NVIDIA's container toolkit, which also mounts the driver's libraries.
  if (engine.is_podman) {
    for (const auto& gpu : gpus) {
      if (gpu.vendor == Vendor::nvidia) options.push_back("--device=" + cdi_name(gpu));
    }
  } else if (!nvidia.empty()) {
    options.push_back(fmt::format(R"(--gpus="device={}")", join(nvidia, ",")));
  }
  // If NVIDIA's runtime is the default, NVIDIA's images would otherwise get every GPU.
  if (nvidia.empty()) options.emplace_back("--env=NVIDIA_VISIBLE_DEVICES=void");
}

bool uses_host_network(const JobSpec& spec) {
  return !spec.offline &&
         (spec.isolation != Isolation::container ||
          (spec.services.empty() && spec.container.ports.empty() && !names_network(spec.container)));
}

Result<Command> prepare_container(const JobSpec& spec, const JobResources& resources,
                                  const Services& services, ContainerGroup& group, const OutputSink& print,
                                  const std::stop_token& stop) {
  const auto engine = TRY(group.engine());
  TRY(check_devices(spec.container));
  auto layout = isolated_layout(spec, resources.directory);
  auto binds = TRY(find_binds(spec, layout, resources));
  group.reclaim_later({layout.root, resources.compile_logs()});
  // Rootless podman maps the container's root to the user. docker's root is the real root, so its files must
  // be given back to the user.
  if (!engine.is_podman) {
    for (const auto& path : {layout.objects, layout.ledger, layout.downloads, layout.shared_tools})
      group.reclaim_later({binds.writable[path]});
  }
  for (const auto& mount : spec.mounts)
    (mount.writable ? binds.writable : binds.read_only)[mount.path] = mount.path;
  if (!resources.docker_socket.empty())
    binds.writable[std::string(job_docker_socket)] = resources.docker_socket;

  auto place = resources.place;
  place.container = group.name_for("job");
  place.environment = spec.container.environment;
  place.lent_programs = layout.own + "/lent";
  lend_programs(place.lent_programs, binds);
  auto network = TRY(read_network_settings(current_environment(), spec.share_credentials));
  TRY(move_network_files(network, layout, binds));

  const auto inner = TRY(set_up_job(spec, layout, {}, network, std::move(place)));
  if (spec.left_directory.empty()) {
    if (spec.isolation == Isolation::image)
      TRY(write_file(layout.root + layout.home + "/.profile", login_path_script()));
    open_to_all(layout.root);
  }
  open_to_all(resources.compile_logs());
  open_to_all(layout.root + inner.back());

  Strings options{"--interactive", "--log-driver=none", "--no-healthcheck", "--workdir=/"};
  for (const auto& [path, source] : binds.writable) options.push_back(TRY(bind_option(source, path)));
  for (const auto& [path, source] : binds.read_only) options.push_back(TRY(bind_option(source, path, false)));
  if (!spec.container.brings_devices) add_gpu_options(engine, resources.gpus, options);
  add_network_options(spec, services, options);

  auto container = spec.container;
  container.environment.clear();
  container.entrypoint = inner.front();
  container.command.assign(inner.begin() + 1, inner.end());
  print(fmt::format("Starting the job's container from {}\n", container.image));
  const auto id = TRY(group.create(group.name_for("job"), container, options, print, stop));
  Command start{{engine.program, "start", "--attach", "--interactive", id}};
  // Even without a terminal, podman would treat a certain two-byte sequence in the stream as "detach".
  if (engine.is_podman) start.arguments.insert(start.arguments.begin() + 2, "--detach-keys=");
  return start;
}

}  // namespace wheelmill::agent
