#include "agent/containers/engine.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

// Extracts the error message. Drops podman's log lines, which warn about systemd wherever it is missing.
std::string error_message_in(std::string_view error) {
  Strings lines;
  for (auto line : split_lines(error)) {
    if (line.starts_with("Error: ")) line.remove_prefix(7);
    if (!line.starts_with("time=") && !trim(line).empty()) lines.emplace_back(line);
  }
  return join(lines, "\n");
}

// Writes a registry login file that both podman and docker read. Returns the environment variables that point
// to the file.
Result<StringMap> write_credentials(const std::string& image, const Container& container,
                                    const std::string& directory) {
  const auto registry = image.substr(0, image.find('/'));
  if (registry.find_first_of("\"\\") != std::string::npos)
    return fail("invalid registry name {}: it contains a quote or a backslash", registry);
  const auto file = directory + "/config.json";
  TRY(write_file(file,
                 fmt::format(R"({{"auths": {{"{}": {{"auth": "{}"}}}}}})",
                             registry == "docker.io" ? "https://index.docker.io/v1/" : registry,
                             to_base64(container.username + ":" + container.password)),
                 0600));
  return StringMap{{"REGISTRY_AUTH_FILE", file}, {"DOCKER_CONFIG", directory}};
}

}  // namespace

Result<ContainerEngine> ContainerEngine::find(const std::string& wanted) {
  for (const auto& name : wanted.empty() ? Strings{"podman", "docker"} : Strings{wanted}) {
    if (const auto program = find_program(name, environment_value("PATH")))
      return ContainerEngine{*program, file_name(name).starts_with("podman")};
  }
  return fail("containers need {}, which is not on the PATH", wanted.empty() ? "podman or docker" : wanted)
      .help("install the package {}", wanted.empty() ? "podman" : file_name(wanted));
}

Command ContainerEngine::command(Strings arguments, StringMap variables) const {
  arguments.insert(arguments.begin(), global_options.begin(), global_options.end());
  arguments.insert(arguments.begin(), program);
  variables.merge(current_environment());
  // If the program is a script that starts podman, the hook must not add its options to that call.
  variables.erase("WHEELMILL_LAUNCHER");
  return {std::move(arguments), std::move(variables)};
}

Result<std::string> ContainerEngine::ask(const Strings& arguments, const std::stop_token& stop,
                                         const StringMap& variables) const {
  const auto answer = TRY(capture(command(arguments, variables), {}, stop));
  if (answer.status == 0) return std::string(trim(answer.output));
  return fail("{} {} failed: {}", file_name(program), arguments.front(), error_message_in(answer.error));
}

Result<int> ContainerEngine::stream(const Strings& arguments, const OutputSink& print,
                                    const std::stop_token& stop, const StringMap& variables) const {
  const Fd input = TRY(open_file("/dev/null", O_RDONLY));
  Pipe output = TRY(make_pipe());
  const int process = TRY(spawn(command(arguments, variables),
                                {input.get(), output.write.get(), output.write.get()}, Session::own));
  output.write.close();
  {
    const std::stop_callback on_stop(stop, [process] { kill(-process, SIGKILL); });
    std::array<char, 65536> buffer;
    while (const size_t count = read_some(output.read.get(), buffer).value_or(0))
      print({buffer.data(), count});
  }
  return wait_for(process);
}

Result<std::string> ContainerEngine::obtain_image(const Container& container, bool offline,
                                                  const std::string& scratch, const OutputSink& print,
                                                  const std::stop_token& stop) const {
  const auto& image = container.image;
  if (image.starts_with('-')) return fail("invalid image name \"{}\": it must not start with a dash", image);
  if (ask({"image", "inspect", "--format={{.Id}}", image}, stop)) return image;
  TRY(ask({"info", "--format=works"}, stop));
  const auto help = fmt::format("pass --image {}=OTHER to use another image instead", image);
  // podman names locally built or imported images "localhost/NAME". These cannot be pulled.
  if (offline || image.starts_with("localhost/"))
    return fail("the image {} is not on this machine{}", image, offline ? ", and the run is offline" : "")
        .help("{}", help);

  auto name = qualified_image(image);
  const auto directory = TRY(TemporaryDirectory::create(scratch));
  const auto variables =
      container.password.empty() ? StringMap{} : TRY(write_credentials(name, container, directory.path()));
  print(fmt::format("Pulling {}\n", name));
  Strings pull{"pull", name};
  std::ranges::copy_if(container.options, std::back_inserter(pull),
                       [](const auto& option) { return option.starts_with("--platform="); });
  if (TRY(stream(pull, print, stop, variables)) == 0) return name;
  return fail("cannot pull the image {}", name).help("{}", help);
}

// podman's default limits can exceed the hard limits. That fails on machines where even root may not raise a
// limit.
bool ContainerEngine::limits_threads() const {
  if (!is_podman || getuid() == 0) return is_podman;
  // Without root, podman can set the limit only if systemd has delegated that controller.
  static const bool is_delegated = [&] {
    const auto host =
        ask({"info", "--format={{.Host.CgroupsVersion}} {{.Host.CgroupManager}} {{.Host.CgroupControllers}}"})
            .value_or("");
    return host.starts_with("v2 systemd ") && host.contains("pids");
  }();
  return is_delegated;
}

Strings ContainerEngine::limits() const {
  if (!is_podman) return {};
  const auto lowest = [](auto resource, uint64_t most) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return std::min<uint64_t>(limit.rlim_max, most);
  };
  const auto processes =
      parse_integer(trim(read_file("/proc/sys/kernel/pid_max").value_or(""))).value_or(32768);
  return {fmt::format("--ulimit=nofile={0}:{0}", lowest(RLIMIT_NOFILE, 1 << 20)),
          fmt::format("--ulimit=nproc={0}:{0}", lowest(RLIMIT_NPROC, processes))};
}

Strings ContainerEngine::build_command(bool offline) const {
  Strings arguments{"build", offline ? "--network=none" : "--network=host"};
  std::ranges::move(limits(), std::back_inserter(arguments));
  if (is_podman && offline) arguments.emplace_back("--pull=never");
  return arguments;
}

// Makes podman search Docker Hub for a base image whose name has no registry, as docker does.
Result<StringMap> ContainerEngine::build_variables(const std::string& scratch) const {
  if (!is_podman || !environment_value("CONTAINERS_REGISTRIES_CONF").empty()) return StringMap{};
  const auto settings = read_file("/etc/containers/registries.conf").value_or("");
  if (settings.contains("\nunqualified-search-registries")) return StringMap{};
  const auto file = scratch + "/registries.conf";
  TRY(write_file(file, "unqualified-search-registries = [\"docker.io\"]\n" + settings));
  return StringMap{{"CONTAINERS_REGISTRIES_CONF", file}};
}

Result<Strings> ContainerEngine::environment_options(const StringMap& environment, const std::string& scratch,
                                                     StringMap& passed_on) {
  Strings options{"--env-file=" + scratch + "/environment"};
  std::string lines;
  for (const auto& [key, value] : environment) {
    if (key.empty() || key.find_first_of("= \t\r\n#*") != std::string::npos) continue;
    // The file cannot hold line breaks or very long values.
    if (value.find_first_of("\r\n") == std::string::npos && value.size() < 60000) {
      lines += fmt::format("{}={}\n", key, value);
    } else {
      options.push_back("--env=" + passed_on.emplace(key, value).first->first);
    }
  }
  TRY(write_file(scratch + "/environment", lines, 0600));
  return options;
}

size_t end_of_repository(std::string_view name) {
  return name.find_first_of(":@", name.contains('/') ? name.rfind('/') : 0);
}

std::string qualified_image(const std::string& image) {
  if (!image.contains('/')) return "docker.io/library/" + image;
  const auto first = image.substr(0, image.find('/'));
  return first == "localhost" || first.find_first_of(".:") != std::string::npos ? image
                                                                                : "docker.io/" + image;
}

}  // namespace wheelmill::agent
