#include "agent/docker/mounts.hpp"

#include <algorithm>

#include "agent/containers/policy.hpp"

namespace wheelmill::agent {

ContainerOption as_volume_option(const ContainerOption& option) {
  if (option.name != "mount") return option;
  std::string type = "volume";
  std::string source;
  std::string target;
  bool is_read_only = false;
  const auto text = option.value.value_or("");
  for (const auto field : split(text, ',')) {
    const auto key = field.substr(0, field.find('='));
    const auto value = field.substr(std::min(key.size() + 1, field.size()));
    if (key == "type") {
      type = value;
    } else if (is_listed("source src", key)) {
      source = value;
    } else if (is_listed("target dst destination", key)) {
      target = value;
    } else if (is_listed("readonly ro", key)) {
      is_read_only = !is_listed("0 false", value);
    } else if (!is_listed("bind-propagation consistency relabel", key)) {
      return option;
    }
  }
  if (!is_listed("bind volume", type) || source.empty() || target.empty() || (source + target).contains(':'))
    return option;
  if (type == "bind") source = join_path(".", source);
  return {"volume", fmt::format("{}:{}{}", source, target, is_read_only ? ":ro" : "")};
}

Result<std::optional<std::string>> mount_from_job(const SubcommandCall& call, const ContainerOption& volume) {
  const auto text = volume.value.value_or("");
  const auto parts = split(text, ':');
  const std::string source(parts.front());
  if (volume.name != "volume" || parts.size() < 2 || !(source.starts_with('/') || source.starts_with('.')))
    return std::nullopt;

  auto& job = call.job;
  auto found = call.caller.ask(source);
  const bool is_own = found && job.paths().is_own(*found);
  if (!is_own && source.starts_with('/') && matches_rule(job.setting().spec.container_policy.allowed, volume))
    return std::nullopt;
  if (is_listed("docker.sock podman.sock", file_name(source)))
    return refuse_docker_call(
        fmt::format("{} {} {}", call.caller.arguments().front(), call.name, volume.word()));
  // docker makes a source that is missing.
  if (!found) found = TRY(call.caller.ask(source, PathQuestion::Action::make_directory));

  const auto located = TRY(job.paths().locate(job.engine(), call.caller, *found));
  // The other flags are dropped, because some of them relabel the files or change their owner.
  const bool is_read_only = parts.size() > 2 && is_listed(replace_all(parts[2], ",", " "), "ro");
  const auto& root = job.setting().layout.root;
  job.group().reclaim_later({root.empty() ? job.group().job_directory() : root});
  return TRY(bind_option(located.path, parts[1], located.writable && !is_read_only));
}

}  // namespace wheelmill::agent
