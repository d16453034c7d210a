#include "agent/containers/group.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

void change_owner(const std::string& path, const struct stat& owner) {
  const auto info = link_info(path);
  if (!info || (info->owner != owner.st_uid && lchown(path.c_str(), owner.st_uid, owner.st_gid) != 0)) return;
  if (info->kind != FileKind::directory) return;
  for (const auto& name : list_directory(path).value_or(Strings{}))
    change_owner(join_path(path, name), owner);
}

bool has_option(const Strings& options, std::string_view start) {
  return std::ranges::any_of(options, [&](const auto& option) { return option.starts_with(start); });
}

}  // namespace

ContainerGroup::ContainerGroup(const JobSpec& spec, std::string job_directory)
    : engine_(ContainerEngine::find(spec.container_engine)),
      job_directory_(std::move(job_directory)),
      name_("wheelmill-" + random_name()),
      offline_(spec.offline) {}

ContainerGroup::~ContainerGroup() {
  std::vector<std::jthread> removals;
  for (const auto& name : Strings(containers_.begin(), containers_.end()))
    removals.emplace_back([this, name] { remove(name); });
  removals.clear();
  reclaim();
  for (const auto& volume : volumes_) best_effort(engine_->ask({"volume", "rm", "--force", volume}));
  // --no-prune keeps the layers that have no name. They are the build cache, and some may be the user's.
  for (const auto& tag : image_tags_) best_effort(engine_->ask({"rmi", "--no-prune", tag}));
  if (has_network_) best_effort(engine_->ask({"network", "rm", name_}));
}

Result<std::string> ContainerGroup::make_network(const std::stop_token& stop) {
  const auto engine = TRY(engine_);
  has_network_ = true;
  Strings arguments{"network", "create", "--label=wheelmill", name_};
  if (offline_) arguments.emplace_back("--internal");
  TRY(engine.ask(arguments, stop));
  return name_;
}

void keep_groups_for_gpus(Strings& options) {
  if (std::ranges::none_of(options,
                           [](const auto& option) { return option.starts_with("--device=/dev/kfd"); }))
    return;
  // podman refuses any other group beside this one.
  std::erase_if(options, [](const auto& option) { return option.starts_with("--group-add="); });
  options.emplace_back("--group-add=keep-groups");
}

Strings ContainerGroup::options_of(const Container& container) {
  Strings options;
  for (auto& limit : engine_->limits()) {
    if (!has_option(container.options, limit.substr(0, limit.rfind('=') + 1)))
      options.push_back(std::move(limit));
  }
  // By default podman limits a container to 2048 threads, and a parallel build can need more.
  if (engine_->limits_threads()) options.emplace_back("--pids-limit=-1");
  for (const auto& option : container.options) {
    // podman rejects --shm-size together with --ipc=host. docker ignores the size in that case.
    if (!option.starts_with("--shm-size") || !has_option(container.options, "--ipc=host"))
      options.push_back(option);
  }
  for (const auto& [outer, inner] : container.ports)
    options.push_back(
        fmt::format("--publish=127.0.0.1:{}:{}", outer == 0 ? "" : std::to_string(outer), inner));
  for (auto volume : container.volumes) {
    if (!volume.starts_with('/') && volume.contains(':')) {
      volume = name_for(volume);
      const std::lock_guard lock(mutex_);
      volumes_.insert(volume.substr(0, volume.find(':')));
    }
    options.push_back("--volume=" + volume);
  }
  if (!container.entrypoint.empty()) options.push_back("--entrypoint=" + container.entrypoint);
  return options;
}

Result<std::string> ContainerGroup::create(const std::string& name, const Container& container,
                                           const Strings& options, const OutputSink& print,
                                           const std::stop_token& stop) {
  const auto engine = TRY(engine_);
  const auto image = TRY(engine.obtain_image(container, offline_, job_directory_, print, stop));

  const auto directory = TRY(TemporaryDirectory::create(job_directory_));
  StringMap passed_on;
  auto arguments =
      TRY(ContainerEngine::environment_options(container.environment, directory.path(), passed_on));
  arguments.insert(arguments.begin(),
                   {"create", "--name=" + name, "--label=wheelmill", "--security-opt=label=disable"});
  if (engine.is_podman) arguments.emplace_back("--http-proxy=false");
  for (const auto& part : {options, options_of(container)})
    arguments.insert(arguments.end(), part.begin(), part.end());
  if (engine.is_podman && getuid() != 0) keep_groups_for_gpus(arguments);
  arguments.push_back(image);
  arguments.insert(arguments.end(), container.command.begin(), container.command.end());
  {
    const std::lock_guard lock(mutex_);
    containers_.insert(name);
    last_image_ = image;
  }
  // No stop token is passed, because an interrupted `create` could leave a half-created container.
  return engine.ask(arguments, {}, passed_on);
}

void ContainerGroup::remove(const std::string& name) {
  Strings arguments{"rm", "--force", "--volumes", name};
  if (engine_->is_podman) arguments.emplace_back("--time=0");
  best_effort(engine_->ask(arguments));
  forget(name);
}

void ContainerGroup::forget(const std::string& name) {
  const std::lock_guard lock(mutex_);
  containers_.erase(name);
}

std::string ContainerGroup::new_image_tag() {
  const std::lock_guard lock(mutex_);
  return image_tags_.emplace_back(fmt::format("localhost/{}:{}", name_, image_tags_.size()));
}

void ContainerGroup::reclaim_later(const Strings& directories) {
  const std::lock_guard lock(mutex_);
  mounted_directories_.insert(directories.begin(), directories.end());
}

void ContainerGroup::reclaim() {
  const auto program = own_program();
  if (getuid() == 0 || mounted_directories_.empty() || last_image_.empty() || !program) return;
  Strings arguments = engine_->limits();
  arguments.insert(arguments.begin(),
                   {"run", "--rm", "--label=wheelmill", "--security-opt=label=disable", "--network=none",
                    "--user=0:0", bind_option(parent_path(*program), container_programs, false).value_or(""),
                    fmt::format("--entrypoint={}/wheelmill-agent", container_programs)});
  for (const auto& directory : mounted_directories_)
    arguments.push_back(bind_option(directory, fmt::format("/run/lent/{}", arguments.size())).value_or(""));
  arguments.insert(arguments.end(), {last_image_, "give-back", "/run/lent"});
  best_effort(engine_->ask(arguments));
}

Result<std::string> bind_option(const std::string& source, std::string_view target, bool writable) {
  if (source.contains(':'))
    return fail("cannot mount {} in a container, because its path contains a colon", source);
  return fmt::format("--volume={}:{}{}", source, target, writable ? "" : ":ro");
}

void restore_file_owners(const std::string& parent) {
  for (const auto& name : list_directory(parent).value_or(Strings{})) {
    const auto directory = join_path(parent, name);
    if (struct stat owner{}; stat(directory.c_str(), &owner) == 0) change_owner(directory, owner);
  }
}

}  // namespace wheelmill::agent
