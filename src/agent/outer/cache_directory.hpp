// Defines the layout of a machine's cache directory in one place, for both the engine and the agent.
// Everything in the directory can be recreated, so any part may be deleted between runs.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

struct CacheDirectory {
  // This user's directory. In a shared cache, the shared parts are outside it: see privacy.hpp.
  std::string root;

  std::string objects() const;
  // The download caches of pip, uv and conda.
  std::string downloads() const { return root + "/downloads"; }
  // Programs that actions install once and reuse.
  std::string tools() const { return root + "/tools"; }
  // On a worker, the tools that jobs have sent. On any other machine than the engine's, the agents.
  std::string worker_tools() const { return root + "/worker-tools"; }
  std::string programs() const { return root + "/programs"; }
  // The engine uses the next three: for fetched actions, the entries of actions/cache, and concurrency
  // groups.
  std::string actions() const { return root + "/actions"; }
  std::string action_caches() const { return root + "/action-caches"; }
  std::string concurrency() const;
  // Records of how much disk space each job used.
  std::string footprints() const { return root + "/footprints"; }
  // The next four are separate for each machine, because the machines of a cluster may share a home
  // directory.
  std::string ledger() const;
  std::string claims() const;
  std::string jobs() const;
  std::string skeletons() const;
};

// Returns where this user's jobs are, under a Slurm runner's `scratch`.
std::string jobs_in_scratch(const std::string& scratch);

// Removes the directories in `parent` that nobody has locked. A power failure or an upgrade leaves them
// behind.
void remove_unheld_directories(const std::string& parent);

// Marks a failed job's directory as kept for `wheelmill shell`, so that cleanup skips it.
Result<> mark_as_kept(const std::string& job_directory);
// Returns the marked directories in `jobs`, newest first.
Strings kept_directories(const std::string& jobs);

}  // namespace wheelmill::agent
