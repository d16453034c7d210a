// What the docker calls of one job share: the job's containers, images and paths.
#pragma once

#include "agent/containers/options.hpp"
#include "agent/containers/services.hpp"
#include "agent/docker/job_images.hpp"
#include "agent/docker/paths.hpp"

namespace wheelmill::agent {

struct OwnContainer {
  std::string name;  // What the engine calls the container.
  std::string id;
  std::string image_id;
  bool has_cache = false;
};

// Thread-safe. The job's machine must have a container engine.
class DockerJob {
 public:
  struct Setting {
    const JobSpec& spec;
    const JobResources& resources;
    const Services& services;
    Layout layout;
    StringMap shared_directories;  // See JobPaths.
    Strings network_options;       // They put a container on the job's own network.
  };
  DockerJob(Setting setting, ContainerGroup& group);

  const Setting& setting() const { return setting_; }
  ContainerGroup& group() const { return group_; }
  const ContainerEngine& engine() const { return *group_.engine(); }
  JobPaths& paths() { return paths_; }
  JobImages& images() { return images_; }

  // The engine's name for a container has this prefix, so that two jobs can choose the same name.
  std::string name_prefix() const { return group_.name_for("own-"); }
  // The label of the job's containers and built images, as NAME=VALUE.
  std::string label() const { return "wheelmill.job=" + group_.name_for("calls"); }

  void add_container(OwnContainer container);
  void forget_container(const std::string& name);
  // `name` is the job's name for one of its containers, or the start of the id.
  Result<OwnContainer> find_container(const std::string& name) const;
  Strings container_ids() const;
  bool uses_image(const std::string& id) const;

  // Returns the job's image of this name. If it has none, the name gets the machine's image, which is pulled
  // if necessary. `options` may name a platform.
  Result<JobImage> obtain_image(const Caller& caller, const std::string& name, const Strings& options);
  Result<std::string> image_id(const std::string& reference) const;

  // Runs the engine, prints its output with the job's names for containers, and returns its exit status.
  Result<int> show(const Caller& caller, const Strings& arguments) const;

 private:
  Setting setting_;
  ContainerGroup& group_;
  JobPaths paths_;
  JobImages images_;
  mutable std::mutex mutex_;
  std::vector<OwnContainer> containers_;
};

}  // namespace wheelmill::agent
