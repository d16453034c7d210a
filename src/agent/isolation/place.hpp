// What jobs get with or without a sandbox: a home, a workspace, an environment and the shared caches.
#pragma once

#include "agent/isolation/network_settings.hpp"
#include "agent/isolation/toolchains.hpp"
#include "agent/outer/gpus.hpp"
#include "agent/protocol/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

inline constexpr std::string_view hook_name = "libwheelmill-hook.so";

// `programs` is the directory of this system's agent.
Result<std::string> find_windows_agent(const std::string& programs);

// With --allow-docker: where the job finds the socket, and the variable that holds its Layout's `root`.
inline constexpr std::string_view job_docker_socket = "/run/docker.sock";
inline constexpr const char* docker_root_variable = "WHEELMILL_DOCKER_ROOT";

// What the outer agent has got for the job before it builds its isolation. Paths are the machine's.
struct Surroundings {
  std::string directory;  // The job's.
  std::string ledger;
  std::string skeleton;  // For an ordinary user's sandbox.
  std::vector<Gpu> gpus;
  std::string docker_socket;
  JobPlace place;  // As far as it is known.
};

// Paths as the job will see them.
struct Layout {
  std::string root;  // Put before them, it gives the paths as the outer agent sees them.
  std::string home;
  std::string work;  // Holds the workspace and the temporary directory.
  std::string tool_cache;
  std::string own;       // For the agent's files. Its `bin` comes first on the PATH.
  std::string programs;  // Holds the agent and the hook.
  std::string objects;
  std::string ledger;
  std::string downloads;
  std::string shared_tools;
  std::string user;

  std::string workspace(const JobSpec& spec) const {
    return fmt::format("{0}/{1}/{1}", work, spec.repository_name);
  }
};

// Of a sandbox or a container.
Layout enclosed_layout(const JobSpec& spec, const std::string& job_directory);

// As `runner.arch`: this machine's, or that of one which uname calls so.
std::string runner_arch();
std::string runner_arch(std::string_view machine);

// Shell code for a profile, which undoes the reset of PATH in /etc/profile.
std::string login_path_script();

// Makes the job's directories and files, and returns the command line that starts the inner agent among them.
Result<Strings> furnish(const JobSpec& spec, const Layout& layout, const Toolchains& toolchains,
                        const NetworkSettings& network, JobPlace place);

// Reads what `furnish` left for the inner agent, and completes it with what can only be tried from inside.
Result<JobPlace> load_place(const std::string& path);

}  // namespace wheelmill::agent
