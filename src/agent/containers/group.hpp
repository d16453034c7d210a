// The containers, volumes and network of one job, which go when it does.
#pragma once

#include <mutex>
#include <set>

#include "agent/containers/engine.hpp"

namespace wheelmill::agent {

// Where a container finds the agent and the hook.
inline constexpr std::string_view container_programs = "/run/wheelmill/programs";

// Safe to use from several threads. It starts no program until it is asked for something.
class ContainerGroup {
 public:
  ContainerGroup(const JobSpec& spec, std::string job_directory);
  ~ContainerGroup();

  const Result<ContainerEngine>& engine() const { return engine_; }
  const std::string& job_directory() const { return job_directory_; }
  // For a container of the job's; no other job has it.
  std::string name_for(std::string_view part) const { return fmt::format("{}-{}", name_, part); }

  // Makes the job's own network, and returns its name.
  Result<std::string> make_network(const std::stop_token& stop);
  // Brings its image, makes it and returns its id. `options` are trusted, and come before its own.
  Result<std::string> create(const std::string& name, const Container& container, Strings options,
                             const Say& say, const std::stop_token& stop);
  void remove(const std::string& name);
  // A container may leave files there that the user could not remove. They become the user's at the end.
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
  std::set<std::string> lent_directories_;
  std::string some_image_;
  bool has_network_ = false;
};

// An option that shows `source` at `target`.
Result<std::string> bind_option(const std::string& source, std::string_view target, bool writable = true);

// Inside a container: gives all that the directory's subdirectories hold to the owner of each.
void give_back_files(const std::string& parent);

}  // namespace wheelmill::agent
