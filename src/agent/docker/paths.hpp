// Turns a path in a job into one that the container engine can use and that shows the same files. The engine
// runs outside the job, where the job's `/etc` would mean the user's own.
#pragma once

#include "agent/docker/caller.hpp"
#include "agent/docker/views.hpp"
#include "agent/isolation/place.hpp"

namespace wheelmill::agent {

struct EnginePath {
  std::string path;
  bool writable = true;
};

// Maps the compile cache's directories in a job to their paths on the machine.
Result<StringMap> cache_directories_of(const JobSpec& spec, const JobResources& resources,
                                       const Layout& layout);

// Thread-safe.
class JobPaths {
 public:
  // `shared` maps each directory that the job shares with the machine to its path on the machine.
  JobPaths(const Layout& layout, std::string job_directory, StringMap shared);

  // Whether the file is in the job's own directory on the machine, as the workspace is.
  bool is_own(const JobPath& path) const;
  Result<EnginePath> locate(const ContainerEngine& engine, const Caller& caller, const JobPath& path);
  // Also asks the caller where `path` leads.
  Result<EnginePath> locate(const ContainerEngine& engine, const Caller& caller, const std::string& path);

 private:
  std::optional<std::string> on_machine(const JobPath& path) const;
  Result<EnginePath> copy_file(const Caller& caller, const JobPath& path) const;

  std::string root_;  // Empty if the job is not isolated.
  std::string job_directory_;
  StringMap shared_;
  JobViews views_;
};

}  // namespace wheelmill::agent
