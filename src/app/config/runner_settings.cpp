#include "app/config/runner_settings.hpp"

#include <algorithm>
#include <set>

namespace wheelmill::app {
namespace {

Result<int> count_from(const toml::node& node, int least) {
  constexpr int most = 1'000'000;
  const auto count = node.value_exact<int64_t>().value_or(-1);
  if (count < least || count > most)
    return fail("expected a number from {} to {}", least, most).at(span_of(node.source()));
  return static_cast<int>(count);
}

Result<> read_count(const toml::table& table, std::string_view key, int least, int& count) {
  if (const auto* node = table.get(key)) count = TRY(count_from(*node, least));
  return {};
}

Result<Strings> list_in(const toml::table& table, std::string_view key) {
  Strings texts;
  const auto* node = table.get(key);
  if (node == nullptr) return texts;
  if (!node->is_array())
    return fail("expected a list of strings").at(span_of(node->source())).help(R"(write {} = ["..."])", key);
  for (const auto& item : *node->as_array()) texts.push_back(TRY(text_of(item)));
  return texts;
}

Result<agent::GpuRequest> read_gpus(const toml::node& node, backend::Backend backend) {
  if (!node.is_table()) return agent::GpuRequest{TRY(count_from(node, 0))};
  const auto& table = *TRY(table_of(node, {"count", "model", "arch"}));
  agent::GpuRequest wish{1, TRY(text_in(table, "model")), TRY(text_in(table, "arch"))};
  TRY(read_count(table, "count", 0, wish.count));
  if (backend == backend::Backend::slurm && !wish.arch.empty()) {
    return fail("Slurm cannot select a GPU by architecture")
        .at(span_of(node.source()))
        .help(R"(give its GRES type as `model`, or a feature as in srun_options = ["--constraint=sm90"])");
  }
  return wish;
}

Result<std::string> remote_directory(const toml::node& node) {
  auto directory = TRY(text_of(node));
  if (directory.starts_with('/') && !directory.contains('\n')) return directory;
  return fail("a directory on another machine must start with /").at(span_of(node.source()));
}

Result<std::string> remote_directory_in(const toml::table& table, std::string_view key) {
  return table.contains(key) ? remote_directory(*table.get(key)) : "";
}

Result<backend::SshSettings> read_windows_host(const toml::table& table, backend::SshSettings ssh) {
  const auto at_key = [&](std::string_view key) { return span_of(table.get(key)->source()); };
  ssh.is_windows = equal_ignoring_case(TRY(text_in(table, "system")), "windows");
  if (!ssh.is_windows)
    return fail(R"(`system` can only be "windows")")
        .at(at_key("system"))
        .help("remove `system`: the system of a host that has sh is detected automatically");
  if (table.contains("path"))
    return fail("`path` is not supported on Windows")
        .at(at_key("path"))
        .help("set the PATH of the account on that host");
  ssh.directory = TRY(text_in(table, "folder"));
  if (const auto ours = from_windows_paths(ssh.directory); !ours.empty() && to_windows_path(ours) == ours)
    return fail(R"(a directory on Windows must start with a drive, as in 'D:\w')").at(at_key("folder"));
  return ssh;
}

Result<backend::SshSettings> read_ssh(const toml::table& table) {
  backend::SshSettings ssh{TRY(text_of(*TRY(member(table, "host")))), TRY(list_in(table, "ssh_options"))};
  if (table.contains("system")) return read_windows_host(table, std::move(ssh));
  ssh.directory = TRY(remote_directory_in(table, "folder"));
  const size_t directories = TRY(list_in(table, "path")).size();
  for (size_t i = 0; i < directories; ++i)
    ssh.path.push_back(TRY(remote_directory(*table["path"][i].node())));
  return ssh;
}

Result<backend::SlurmSettings> read_slurm(const toml::table& table) {
  backend::SlurmSettings slurm{TRY(text_in(table, "partition")), TRY(list_in(table, "srun_options"))};
  slurm.scratch = TRY(remote_directory_in(table, "scratch"));
  TRY(read_count(table, "max_minutes", 1, slurm.max_minutes));
  TRY(read_count(table, "retries", 0, slurm.retries));
  return slurm;
}

Result<> check_keys(const toml::table& table, backend::Backend chosen) {
  const std::map<backend::Backend, Strings> further{
      {backend::Backend::slurm,
       {"partition", "srun_options", "scratch", "max_minutes", "retries", "sandbox", "max_jobs",
        "idle_seconds", "timeout_seconds"}},
      {backend::Backend::ssh,
       {"host", "ssh_options", "folder", "path", "timeout_seconds", "system", "sandbox", "max_jobs",
        "idle_seconds"}}};
  Strings keys{"backend", "labels", "cpus", "memory", "gpus", "image"};
  if (further.contains(chosen)) keys.insert(keys.end(), further.at(chosen).begin(), further.at(chosen).end());
  for (const auto& [other, own_keys] : further) {
    for (const auto& key : own_keys) {
      if (!table.contains(key) || std::ranges::count(keys, key) > 0) continue;
      return fail("`{}` is for another back end", key)
          .at(span_of(table.get(key)->source()))
          .help(R"(write backend = "{}")", name_of(other));
    }
  }
  TRY(table_of(table, keys));
  return {};
}

Result<backend::Offer> read_offer(const toml::table& table) {
  backend::Offer offer;
  if (const auto* name = table.get("backend"))
    offer.backend = TRY(at(*name, backend::parse_backend(TRY(text_of(*name)))));
  TRY(check_keys(table, offer.backend));
  TRY(read_count(table, "cpus", 1, offer.cpus));
  if (const auto* size = table.get("memory"))
    offer.memory_bytes = TRY(at(*size, parse_size(TRY(text_of(*size)))));
  if (const auto* gpus = table.get("gpus")) offer.gpus = TRY(read_gpus(*gpus, offer.backend));
  offer.image = TRY(text_in(table, "image"));
  offer.sandboxed = !table.contains("sandbox") || TRY(flag_in(table, "sandbox"));
  TRY(read_count(table, "max_jobs", 1, offer.max_jobs));
  TRY(read_count(table, "idle_seconds", 1, offer.idle_seconds));
  if (offer.backend == backend::Backend::slurm) offer.slurm = TRY(read_slurm(table));
  if (offer.backend == backend::Backend::ssh) offer.ssh = TRY(read_ssh(table));
  TRY(read_count(table, "timeout_seconds", 4, offer.ssh.connection_timeout_seconds));
  return offer;
}

}  // namespace

Result<> read_runners(const toml::node& node, Settings& settings) {
  for (const auto& [name, runner] : *TRY(table_of(node))) {
    const auto& table = *TRY(table_of(runner));
    for (const auto& [key, value] : table) {
      if (!value.is_table() || key == "gpus") continue;
      return fail("a runner label with a dot needs quotes")
          .at(span_of(name.source()))
          .help("write [runners.\"{}.{}\"]", name.str(), key.str());
    }
    const backend::Runner read{to_lower(name.str()), TRY(read_offer(table))};
    std::set labels{read.name};
    for (const auto& label : TRY(list_in(table, "labels"))) labels.insert(to_lower(label));
    for (const auto& label : labels) settings.runners.emplace(label, read);
  }
  return {};
}

Result<> read_containers(const toml::node& node, Settings& settings) {
  const auto& table =
      *TRY(table_of(node, {"engine", "images", "allow_options", "drop_options", "allow_docker"}));
  settings.container_engine = TRY(text_in(table, "engine"));
  auto& policy = settings.containers;
  policy.allowed = TRY(list_in(table, "allow_options"));
  policy.dropped = TRY(list_in(table, "drop_options"));
  policy.allow_docker = TRY(flag_in(table, "allow_docker"));
  if (const auto* images = table.get("images")) {
    for (const auto& [image, other] : *TRY(table_of(*images)))
      policy.images[std::string(image.str())] = TRY(text_of(other));
  }
  return {};
}

}  // namespace wheelmill::app
