// Sets up what every job gets: a home, a workspace, an environment and the shared caches. The sandbox,
// container and host back ends differ only in their Layout, so they share this code.
#pragma once

#include "agent/isolation/network_settings.hpp"
#include "agent/isolation/toolchains.hpp"
#include "agent/outer/gpus.hpp"
#include "agent/protocol/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

inline constexpr std::string_view hook_name = "libwheelmill-hook.so";

// Returns the path of the Windows agent. `programs` is the directory of this system's agent.
Result<std::string> find_windows_agent(const std::string& programs);

// For --allow-docker: the socket's path in the job, and the environment variable that holds `Layout::root`.
inline constexpr std::string_view job_docker_socket = "/run/docker.sock";
inline constexpr const char* docker_root_variable = "WHEELMILL_DOCKER_ROOT";

// In `Layout::own`, a link to the socket on which the outer agent takes the job's docker calls.
inline constexpr std::string_view docker_link_name = "docker-calls";
// The name of that socket in `Layout::work`.
inline constexpr std::string_view docker_calls_socket = "_docker";

// What the outer agent has acquired for a job before it isolates the job. Paths are on the machine.
struct JobResources {
  std::string directory;  // The job's directory.
  std::string ledger;
  std::string skeleton;  // Set only for the sandbox of a non-root user. See skeleton.hpp.
  std::vector<Gpu> gpus;
  std::string docker_socket;
  JobPlace place;  // The fields that are known so far.

  std::string compile_logs() const { return directory + "/compile-logs"; }
};

// The job's directories, as the job sees them.
struct Layout {
  std::string root;  // The prefix that turns the paths below into paths on the machine.
  std::string home;
  std::string work;  // Contains the workspace and the temporary directory.
  std::string tool_cache;
  std::string own;       // The agent's own files. Its `bin` comes first on the PATH.
  std::string programs;  // Contains the agent and the hook.
  std::string objects;
  std::string ledger;
  std::string compile_logs;
  std::string downloads;
  std::string shared_tools;
  std::string user;

  std::string workspace(const JobSpec& spec) const {
    return fmt::format("{0}/{1}/{1}", work, spec.repository_name);
  }
};

// Returns the layout of a sandbox or a container.
Layout isolated_layout(const JobSpec& spec, const std::string& job_directory);

// Returns the value of `runner.arch` for this machine, or for a machine name from `uname -m`.
std::string runner_arch();
std::string runner_arch(std::string_view machine);

// Returns shell code for a login profile. The code restores the step's PATH, which /etc/profile resets.
std::string login_path_script();

// Creates the job's directories and files, and returns the command line that starts the inner agent.
Result<Strings> set_up_job(const JobSpec& spec, const Layout& layout, const Toolchains& toolchains,
                           const NetworkSettings& network, JobPlace place);

// Reads the JobPlace that `set_up_job` wrote, and adds the facts that can only be detected inside the job.
Result<JobPlace> load_place(const std::string& path);

}  // namespace wheelmill::agent
