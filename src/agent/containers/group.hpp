// Owns the containers, volumes, image tags and network of one job, so that all of them are removed when the
// job ends.
#pragma once

#include <mutex>
#include <set>

#include "agent/containers/engine.hpp"

namespace wheelmill::agent {

// The directory inside a container that holds the agent and the hook.
inline constexpr std::string_view container_programs = "/run/wheelmill/programs";

// Thread-safe. A job that uses no container never starts podman or docker.
class ContainerGroup {
 public:
  ContainerGroup(const JobSpec& spec, std::string job_directory);
  ~ContainerGroup();

  const Result<ContainerEngine>& engine() const { return engine_; }
  const std::string& job_directory() const { return job_directory_; }
  // Returns a container name that is unique to this job.
  std::string name_for(std::string_view part) const { return fmt::format("{}-{}", name_, part); }

  // Creates the job's private network and returns its name.
  Result<std::string> make_network(const std::stop_token& stop);
  // Pulls the image if needed, creates the container and returns its id. `options` are trusted, and are
  // passed before the container's own options.
  Result<std::string> create(const std::string& name, const Container& container, const Strings& options,
                             const OutputSink& print, const std::stop_token& stop);
  void remove(const std::string& name);
  // Records that a container has been removed in another way.
  void forget(const std::string& name);
  // Returns a tag for an image that the job builds. The tag is removed when the job ends.
  std::string new_image_tag();
  // Registers directories in which a container may create files that the user cannot delete. When the job
  // ends, the user is made the owner of those files.
  void reclaim_later(const Strings& directories);

 private:
  Strings options_of(const Container& container);
  void reclaim();

  Result<ContainerEngine> engine_;
  std::string job_directory_;
  std::string name_;
  bool offline_;

  std::mutex mutex_;
  std::set<std::string> containers_;
  std::set<std::string> volumes_;
  std::set<std::string> mounted_directories_;
  Strings image_tags_;
  std::string last_image_;
  bool has_network_ = false;
};

// Returns the option that mounts `source` at `target`.
Result<std::string> bind_option(const std::string& source, std::string_view target, bool writable = true);

// Runs inside a container. For each subdirectory of `parent`, changes the owner of all its contents to the
// owner of that subdirectory.
void restore_file_owners(const std::string& parent);

// For rootless podman. /dev/kfd belongs to one of the user's groups, which a container normally loses.
void keep_groups_for_gpus(Strings& options);

}  // namespace wheelmill::agent
