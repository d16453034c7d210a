// JobSpec is what the engine requests for one job, and JobPlace describes what the job got. Both are plain
// serializable data, because the agent may run on another machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/windows_text.hpp"
#include "compile/options.hpp"

namespace wheelmill::agent {

enum class Isolation {
  sandbox,
  none,
  container,  // A job's `container`, with the same directory layout as on GitHub.
  image,      // A container that replaces the whole runner, with the directory layout of a sandbox.
};

// A file or directory of the machine that a job sees at the same path.
struct Mount {
  std::string path;
  bool writable = false;  // If false, a sandbox discards the job's changes and a container refuses them.

  static auto fields(auto& self) { return std::tie(self.path, self.writable); }
};

inline constexpr int every_gpu = -1;

struct GpuRequest {
  int count = 0;
  std::string model;     // Words that the GPU's name must contain. Empty for any model.
  std::string arch;      // "9.0", "sm_90" or "gfx90a"; empty for any.
  bool required = true;  // If false, the job runs without GPUs when too few of them match.

  bool operator==(const GpuRequest&) const = default;
  static auto fields(auto& self) { return std::tie(self.count, self.model, self.arch, self.required); }
};

// A container port that is published on the machine's loopback address.
struct PortMapping {
  int outer = 0;      // The port on the machine, or 0 for any free port.
  std::string inner;  // "6379" or "53/udp".

  static auto fields(auto& self) { return std::tie(self.outer, self.inner); }
};

struct Container {
  std::string name;  // For a service, its key under `services`.
  std::string image;
  Strings options;  // Options for `create`, each as a single "--name=value" argument.
  StringMap environment;
  std::vector<PortMapping> ports;
  Strings volumes;  // A source that is not a path is the name of a volume private to this job.
  std::string entrypoint;
  Strings command;
  std::string username;
  std::string password;
  bool brings_devices = false;  // Whether `options` already lists the GPU device nodes.

  static auto fields(auto& self) {
    return std::tie(self.name, self.image, self.options, self.environment, self.ports, self.volumes,
                    self.entrypoint, self.command, self.username, self.password, self.brings_devices);
  }
};

// The user's rules for containers. A rule is an option's long name, such as "privileged", or a name and a
// value, such as "device=/dev/kfd". A "volume" rule names a directory and covers everything inside it.
struct ContainerPolicy {
  StringMap images;  // Maps an image in the workflow to the image to use instead.
  Strings allowed;
  Strings dropped;
  bool allow_docker = false;

  std::string image_for(const std::string& image) const;
  static auto fields(auto& self) {
    return std::tie(self.images, self.allowed, self.dropped, self.allow_docker);
  }
};

struct SweepLimits {
  uint64_t max_bytes = 0;
  std::optional<int64_t> max_age_seconds;

  static auto fields(auto& self) { return std::tie(self.max_bytes, self.max_age_seconds); }
};

enum class Purpose {
  job,
  worker,   // The agent runs compiler tools for --compile-on, and no steps.
  cleanup,  // The agent does `cache gc`, reports the result as its progress, and exits.
};

struct JobSpec {
  Purpose purpose = Purpose::job;
  Isolation isolation = Isolation::sandbox;
  std::string cache_directory;    // A path on the job's machine. See cache_directory.hpp.
  std::string scratch_directory;  // If set, the job's directory is created here instead of in the cache.
  std::string repository_name;    // Without the owner. The workspace is named after it.
  std::vector<Mount> mounts;
  Strings hidden;  // Directories to hide even when they are inside a system directory.
  bool offline = false;
  bool allow_root = false;         // Lets a job without isolation run as root or use sudo.
  bool allow_docker = false;       // Steps may use the machine's docker or podman without limits.
  bool share_credentials = false;  // Lets the job see passwords in proxy and index URLs.
  bool share_compiles = true;
  compile::Options compile_options;
  size_t max_kept_jobs = 0;    // The maximum number of failed jobs whose files are kept on the machine.
  std::string left_directory;  // If set, reopens this kept job directory instead of creating a new one.

  // If not 0, the job ends after this long without a Heartbeat. A broken network connection may never close
  // the stream.
  int connection_timeout_seconds = 0;
  bool is_scheduled = false;  // Whether a cluster scheduler has allocated the job's CPUs, memory and GPUs.
  GpuRequest gpus;
  std::string container_engine;  // If empty, podman is tried first and then docker.
  Container container;           // Used only when `is_in_container()` is true.
  std::vector<Container> services;
  ContainerPolicy container_policy;  // For the containers that the steps start.
  bool container_steps = false;      // Whether the job may run a Docker action.
  bool under_wine = false;           // Whether the inner agent is the Windows agent, run by wine.
  bool asks_for_windows = false;     // Whether the job's runner labels ask for Windows.

  // These two are only for a cleanup.
  SweepLimits cleanup_limits;
  std::string shared_cache_directory;  // On a Slurm node, the engine's cache directory.

  bool is_in_container() const { return isolation == Isolation::container || isolation == Isolation::image; }

  static auto fields(auto& self) {
    return std::tie(self.purpose, self.isolation, self.cache_directory, self.scratch_directory,
                    self.repository_name, self.mounts, self.hidden, self.offline, self.allow_root,
                    self.allow_docker, self.share_credentials, self.share_compiles, self.compile_options,
                    self.max_kept_jobs, self.left_directory, self.connection_timeout_seconds,
                    self.is_scheduled, self.gpus, self.container_engine, self.container, self.services,
                    self.container_policy, self.container_steps, self.under_wine, self.asks_for_windows,
                    self.cleanup_limits, self.shared_cache_directory);
  }
};

struct Service {
  std::string name;
  std::string id;
  StringMap ports;  // Maps a container port to its port on the machine.

  static auto fields(auto& self) { return std::tie(self.name, self.id, self.ports); }
};

// Describes a job that has started. Paths are as the job sees them. Windows paths have the form "/C:/a/b":
// see base/windows_text.hpp.
struct JobPlace {
  std::string os;    // The value of `runner.os`.
  std::string arch;  // The value of `runner.arch`.
  std::string glibc;
  std::string default_shell;  // The default shell for steps. Empty means bash.
  std::string workspace;
  std::string temp;
  std::string tool_cache;     // The value of `runner.tool_cache`.
  std::string shared_tools;   // A directory that outlives the job, for tools that are installed once.
  std::string compile_log;    // Empty when the compile cache is not used.
  std::string job_directory;  // The directory with the job's files, as a path on the machine.
  std::string agent;          // The path of the agent program.
  Strings python_prefixes;    // Directories that may contain a Python installation.
  StringMap environment;
  Strings secrets;  // Values from the environment that must be masked in logs.
  Strings notes;    // Notes for the user about how the job was set up.

  Isolation isolation = Isolation::sandbox;
  int connection_timeout_seconds = 0;
  Strings gpus;               // The names of the job's GPUs.
  std::string lent_programs;  // In a container, the directory with the machine's node, uv and micromamba.
  std::string container;      // The id or name of the job's container.
  std::string network;        // The name of the services' network.
  std::vector<Service> services;
  bool rehearses_windows = false;   // Whether a Windows job is running on another system.
  compile::Options compile_limits;  // Only a worker sets this.

  bool is_windows() const { return os == "Windows"; }
  std::string home() const { return from_workflow(value_or(environment, "HOME")); }
  // Converts a path to the form that a workflow expects on this system.
  std::string for_workflow(const std::string& path) const {
    return is_windows() ? to_windows_path(path) : path;
  }
  // Converts a path, or lines of glob patterns, from a workflow's form to the engine's form.
  std::string from_workflow(const std::string& text) const {
    return is_windows() ? from_windows_paths(text) : rehearses_windows ? replace_all(text, "\\", "/") : text;
  }
  // Converts a workflow's path like `from_workflow`, and resolves it relative to the workspace.
  std::string resolve(const std::string& path) const { return join_path(workspace, from_workflow(path)); }

  static auto fields(auto& self) {
    return std::tie(self.os, self.arch, self.glibc, self.default_shell, self.workspace, self.temp,
                    self.tool_cache, self.shared_tools, self.compile_log, self.job_directory, self.agent,
                    self.python_prefixes, self.environment, self.secrets, self.notes, self.isolation,
                    self.connection_timeout_seconds, self.gpus, self.lent_programs, self.container,
                    self.network, self.services, self.rehearses_windows, self.compile_limits);
  }
};

}  // namespace wheelmill::agent
