#include "agent/docker/docker_job.hpp"

#include <algorithm>

#include "agent/docker/support.hpp"

namespace wheelmill::agent {

DockerJob::DockerJob(Setting setting, ContainerGroup& group)
    : setting_(std::move(setting)),
      group_(group),
      paths_(setting_.layout, group.job_directory(), setting_.shared_directories) {
  for (const auto& service : setting_.services.running) containers_.push_back({service.id, service.id});
}

void DockerJob::add_container(OwnContainer container) {
  const std::lock_guard lock(mutex_);
  std::erase_if(containers_, [&](const auto& other) { return other.name == container.name; });
  containers_.push_back(std::move(container));
}

void DockerJob::forget_container(const std::string& name) {
  group_.forget(name);
  const std::lock_guard lock(mutex_);
  std::erase_if(containers_, [&](const auto& container) { return container.name == name; });
}

Result<OwnContainer> DockerJob::find_container(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  auto found = std::ranges::find(containers_, name_prefix() + name, &OwnContainer::name);
  if (found == containers_.end() && !name.empty())
    found = std::ranges::find_if(containers_, [&](const auto& own) { return own.id.starts_with(name); });
  if (found != containers_.end()) return *found;
  return fail("No such container: {}", name).help("a job sees only the containers that it has started");
}

Strings DockerJob::container_ids() const {
  const std::lock_guard lock(mutex_);
  Strings ids;
  for (const auto& container : containers_) ids.push_back(container.id);
  return ids;
}

bool DockerJob::uses_image(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::count(containers_, id, &OwnContainer::image_id) > 0;
}

Result<std::string> DockerJob::image_id(const std::string& reference) const {
  return replace_all(TRY(engine().ask({"image", "inspect", "--format={{.Id}}", reference})), "sha256:", "");
}

Result<JobImage> DockerJob::obtain_image(const Caller& caller, const std::string& name,
                                         const Strings& options) {
  if (auto own = images_.find(name)) return *std::move(own);
  // podman reads such an image from a path on the machine, and gives it the names that it finds there.
  if (is_listed("containers-storage:* dir:* docker-archive:* docker-daemon:* oci:* oci-archive:*", name))
    return refuse_docker_call(caller.arguments().front() + " pull " + name);
  const Container wanted{.image = setting_.spec.container_policy.image_for(name), .options = options};
  if (wanted.image != name)
    caller.print_error(fmt::format("note: the image {} is used in place of {}\n", wanted.image, name));
  const auto reference = TRY(engine().obtain_image(
      wanted, setting_.spec.offline, group_.job_directory(),
      [&](std::string_view text) { caller.print_error(text); }, caller.stop_token()));
  JobImage image{name, reference, TRY(image_id(reference))};
  images_.add(image);
  return image;
}

Result<int> DockerJob::show(const Caller& caller, const Strings& arguments) const {
  const auto ran = TRY(capture(engine().command(arguments), {}, caller.stop_token()));
  caller.print(replace_all(ran.output, name_prefix(), ""));
  caller.print_error(replace_all(ran.error, name_prefix(), ""));
  return ran.status;
}

}  // namespace wheelmill::agent
