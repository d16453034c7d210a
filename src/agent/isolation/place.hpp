// What jobs get with or without a sandbox: a home, a workspace, an environment and the shared caches.
#pragma once

#include "agent/isolation/network_settings.hpp"
#include "agent/isolation/toolchains.hpp"
#include "agent/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

inline constexpr std::string_view hook_name = "libwheelmill-hook.so";

// Paths as the job will see them.
struct Layout {
  std::string root;  // Put before them, it gives the paths as the outer agent sees them.
  std::string home;
  std::string tool_cache;
  std::string own;       // For the agent's files. Its `bin` comes first on the PATH.
  std::string programs;  // Holds the agent and the hook.
  std::string objects;
  std::string ledger;
  std::string downloads;
  std::string shared_tools;
  std::string user;
  std::string job_folder;  // As the outer agent sees it.
};

// This machine's, as `runner.arch`.
std::string runner_arch();

// Shell code for a profile, which undoes the reset of PATH in /etc/profile.
std::string login_path_script();

// Makes the job's folders and files, and returns the command line that starts the inner agent among them.
Result<Strings> furnish(const JobSpec& spec, const Layout& layout, const Toolchains& toolchains,
                        const NetworkSettings& network, Strings notes);

// Reads what `furnish` left for the inner agent, and completes it with what can only be tried from inside.
Result<JobPlace> load_place(const std::string& path);

}  // namespace wheelmill::agent
