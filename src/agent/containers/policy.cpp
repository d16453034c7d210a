#include "agent/containers/policy.hpp"

#include <algorithm>

#include "agent/containers/engine.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

constexpr std::string_view harmless_options =
    "add-host cap-drop cpu-* cpus cpuset-* dns* domainname entrypoint env expose group-add health-* hostname "
    "init ipc "
    "label memory* network-alias no-healthcheck oom-* pids-limit platform publish read-only shm-size stop-* "
    "sysctl "
    "tmpfs ulimit user workdir";
// wheelmill sets these options itself and ignores the workflow's values.
constexpr std::string_view own_options = "attach detach interactive log-* name pull restart rm tty";
constexpr std::string_view gpu_devices =
    "/dev/kfd /dev/dri /dev/dri/* /dev/nvidia* nvidia.com/gpu=* amd.com/gpu=*";

bool has_source(const ContainerOption& option) { return option.name == "volume" || option.name == "device"; }

// Returns the source of a volume or a device: the part that refers to the machine.
std::string source_of(const ContainerOption& option) {
  const auto value = option.value.value_or("");
  const auto source = value.substr(0, value.find(':'));
  return source.starts_with('/') ? normal_path(source) : source;
}

bool is_harmless(const ContainerOption& option) {
  const auto value = option.value.value_or("");
  const auto source = source_of(option);
  if (option.name == "volume")
    return !value.contains(':') ||
           (source.find_first_of("/~") == std::string::npos && !source.starts_with('.'));
  if (option.name == "device")
    return is_listed(gpu_devices, source) ||
           is_listed("/dev/fuse /dev/gdrdrv /dev/infiniband* /dev/kvm /dev/null /dev/zero", source);
  if (option.name == "cap-add")
    return is_listed("IPC_LOCK NET_BIND_SERVICE SYS_NICE SYS_PTRACE",
                     replace_all(to_upper(value), "CAP_", ""));
  if (option.name == "security-opt")
    return is_listed("seccomp=unconfined seccomp:unconfined no-new-privileges*", value);
  if (option.name == "mount") return value.starts_with("type=tmpfs,") && !value.substr(1).contains("type=");
  return is_listed(harmless_options, option.name);
}

// Returns nullopt if the option does not request GPUs.
std::optional<GpuRequest> gpus_named_by(const ContainerOption& option) {
  const auto value = option.value.value_or("");
  if (option.name == "gpus") {
    const auto count = value.contains("device=")
                           ? std::ranges::count(value, ',') + 1
                           : parse_integer(replace_all(value, "count=", "")).value_or(every_gpu);
    return GpuRequest{static_cast<int>(std::clamp<int64_t>(count, every_gpu, 1024))};
  }
  if (option.name == "runtime" && value == "nvidia") return GpuRequest{every_gpu};
  if (option.name == "device" && is_listed(gpu_devices, source_of(option)))
    return GpuRequest{.count = every_gpu, .required = false};
  return std::nullopt;
}

Failure refusal(const std::vector<ContainerOption>& options) {
  Strings words;
  Strings rules;
  for (const auto& option : options) {
    words.push_back(option.word());
    rules.push_back(rule_for(option));
  }
  return fail("the container's {} could open this machine to the workflow", join(words, " "))
      .help("if you have read the workflow, pass --allow-option {}; or use --drop-option to remove an option",
            join(rules, " --allow-option "));
}

Result<> take_option(const ContainerOption& option, Container& container) {
  const auto value = option.value.value_or("");
  if (option.name == "publish") {
    for (auto& port : TRY(parse_ports(value))) container.ports.push_back(std::move(port));
  } else if (option.name == "volume") {
    container.volumes.push_back(value);
  } else if (option.name == "entrypoint") {
    container.entrypoint = value;
  } else {
    container.options.push_back(option.word());
  }
  return {};
}

}  // namespace

std::string rule_for(const ContainerOption& option) {
  return has_source(option) ? fmt::format("{}={}", option.name, source_of(option)) : option.word().substr(2);
}

std::optional<std::string> missing_device(const Container& container) {
  for (const auto& option : container.options) {
    if (!option.starts_with("--device=/")) continue;
    auto node = option.substr(0, option.find(':')).substr(option.find('/'));
    if (!file_info(node)) return node;
  }
  return std::nullopt;
}

bool matches_rule(const Strings& rules, const ContainerOption& option) {
  return std::ranges::any_of(rules, [&](std::string_view rule) {
    rule.remove_prefix(std::min(rule.find_first_not_of('-'), rule.size()));
    if (!rule.starts_with(option.name + "=")) return rule == option.name;
    const auto value = rule.substr(option.name.size() + 1);
    return value == option.value ||
           (has_source(option) && value.starts_with('/') && is_within(source_of(option), normal_path(value)));
  });
}

std::string ContainerPolicy::image_for(const std::string& image) const {
  for (const auto& name : {image, image.substr(0, end_of_repository(image))}) {
    for (const auto& [from, to] : images) {
      if (qualified_image(from) == qualified_image(name)) return to;
    }
  }
  return image;
}

Result<ReviewedContainer> review_options(const std::vector<ContainerOption>& options, Role role,
                                         bool has_gpus, const ContainerPolicy& policy) {
  ReviewedContainer reviewed;
  std::vector<ContainerOption> refused;
  for (const auto& option : options) {
    if (matches_rule(policy.dropped, option)) {
      reviewed.dropped.push_back(option.word());
      continue;
    }
    const bool is_docker_socket = option.name == "volume" && source_of(option).ends_with("/docker.sock");
    if (is_listed(own_options, option.name) || (is_docker_socket && policy.allow_docker && role == Role::job))
      continue;
    if (const auto gpus = gpus_named_by(option); gpus && role == Role::job) {
      reviewed.gpus = *gpus;
      if (has_gpus || option.name != "device") continue;
      reviewed.container.brings_devices = true;
    }
    if (!is_harmless(option) && !matches_rule(policy.allowed, option)) refused.push_back(option);
    TRY(take_option(option, reviewed.container));
  }
  if (!refused.empty()) return refusal(refused);
  return reviewed;
}

}  // namespace wheelmill::agent
