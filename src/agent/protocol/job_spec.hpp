// What the engine asks of a machine for one job, and what the job gets.
#pragma once

#include <cstdint>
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
  container,  // A job's `container`, laid out as GitHub does that.
  image,      // A container that stands for the whole machine, laid out as a sandbox.
};

// A file or directory of the machine that a job sees at the same path.
struct Mount {
  std::string path;
  bool writable = false;  // Otherwise the job's changes are thrown away, or in a container refused.

  static auto fields(auto& self) { return std::tie(self.path, self.writable); }
};

inline constexpr int every_gpu = -1;

struct GpuWish {
  int count = 0;
  std::string model;     // Words of its name; empty for any.
  std::string arch;      // "9.0", "sm_90" or "gfx90a"; empty for any.
  bool required = true;  // Otherwise the job runs with none where too few fit.

  bool operator==(const GpuWish&) const = default;
  static auto fields(auto& self) { return std::tie(self.count, self.model, self.arch, self.required); }
};

// A port of a container that the machine's loopback shows.
struct PortMapping {
  int outer = 0;      // 0 for any that is free.
  std::string inner;  // "6379" or "53/udp".

  static auto fields(auto& self) { return std::tie(self.outer, self.inner); }
};

struct Container {
  std::string name;  // A service's id.
  std::string image;
  Strings options;  // For `create`, each as one word.
  StringMap environment;
  std::vector<PortMapping> ports;
  Strings volumes;  // A source that is no path names a volume of this job's.
  std::string entrypoint;
  Strings command;
  std::string username;
  std::string password;
  bool brings_devices = false;  // The options name its GPUs' devices.

  static auto fields(auto& self) {
    return std::tie(self.name, self.image, self.options, self.environment, self.ports, self.volumes,
                    self.entrypoint, self.command, self.username, self.password, self.brings_devices);
  }
};

struct JobSpec {
  Isolation isolation = Isolation::sandbox;
  std::string cache_directory;    // On the job's machine: see cache_directory.hpp.
  std::string scratch_directory;  // Holds the job's directory, in place of the cache directory.
  std::string repository_name;    // Without its owner. It names the workspace.
  std::vector<Mount> mounts;
  Strings hidden;  // Directories to keep out of sight even when they lie in a system directory.
  bool offline = false;
  bool allow_root = false;         // Without isolation: the job may be root, or use sudo.
  bool allow_docker = false;       // Steps may use the machine's docker or podman.
  bool share_credentials = false;  // Passwords in proxy and index addresses reach the job.
  bool share_compiles = true;
  compile::Options compile_options;
  size_t most_left = 0;        // How many jobs' files may be left on the machine.
  std::string left_directory;  // Opens that job's files again, in place of new ones.

  int patience_seconds = 0;   // Over a network, where a lost engine need not close the stream.
  bool is_scheduled = false;  // A cluster's scheduler has given the job its CPUs, memory and GPUs.
  GpuWish gpus;
  std::string container_engine;  // By default podman, or else docker.
  Container container;           // The job's own, if its isolation is one.
  std::vector<Container> services;
  bool container_steps = false;   // It may come to run a Docker action.
  bool under_wine = false;        // The inner agent is that of Windows.
  bool asks_for_windows = false;  // By its labels.

  bool is_in_container() const { return isolation == Isolation::container || isolation == Isolation::image; }

  static auto fields(auto& self) {
    return std::tie(self.isolation, self.cache_directory, self.scratch_directory, self.repository_name,
                    self.mounts, self.hidden, self.offline, self.allow_root, self.allow_docker,
                    self.share_credentials, self.share_compiles, self.compile_options, self.most_left,
                    self.left_directory, self.patience_seconds, self.is_scheduled, self.gpus,
                    self.container_engine, self.container, self.services, self.container_steps,
                    self.under_wine, self.asks_for_windows);
  }
};

struct Service {
  std::string name;
  std::string id;
  StringMap ports;  // The container's, to the machine's.

  static auto fields(auto& self) { return std::tie(self.name, self.id, self.ports); }
};

// Where a job finds itself. Paths are as the job sees them, and on Windows in base/windows_text.hpp's form.
struct JobPlace {
  std::string os;    // As `runner.os`.
  std::string arch;  // As `runner.arch`.
  std::string glibc;
  std::string usual_shell;  // Empty for bash.
  std::string workspace;
  std::string temp;
  std::string tool_cache;     // The job's own.
  std::string shared_tools;   // Outlives the job, for what is installed once.
  std::string compile_log;    // Empty when compiles are not shared.
  std::string job_directory;  // Holds its files, as the machine sees it.
  std::string agent;          // The program.
  Strings python_prefixes;    // Where the machine may have a Python.
  StringMap environment;
  Strings secrets;  // Parts of the environment that no log may show.
  Strings notes;    // What the user should know about this place.

  Isolation isolation = Isolation::sandbox;
  int patience_seconds = 0;
  Strings gpus;               // Their names.
  std::string lent_programs;  // In a container: a directory with the machine's node, uv and micromamba.
  std::string container;      // Its id or name.
  std::string network;        // That of its services.
  std::vector<Service> services;
  bool rehearses_windows = false;  // It is another system, in Windows' place.

  bool is_windows() const { return os == "Windows"; }
  std::string home() const { return from_workflow(value_or(environment, "HOME")); }
  // A path as a workflow is to see it.
  std::string for_workflow(const std::string& path) const {
    return is_windows() ? to_windows_path(path) : path;
  }
  // A path, or lines of patterns, that a workflow wrote.
  std::string from_workflow(const std::string& text) const {
    return is_windows() ? from_windows_paths(text) : rehearses_windows ? replace_all(text, "\\", "/") : text;
  }
  // Such a path, from the workspace.
  std::string resolve(const std::string& path) const { return join_path(workspace, from_workflow(path)); }

  static auto fields(auto& self) {
    return std::tie(self.os, self.arch, self.glibc, self.usual_shell, self.workspace, self.temp,
                    self.tool_cache, self.shared_tools, self.compile_log, self.job_directory, self.agent,
                    self.python_prefixes, self.environment, self.secrets, self.notes, self.isolation,
                    self.patience_seconds, self.gpus, self.lent_programs, self.container, self.network,
                    self.services, self.rehearses_windows);
  }
};

}  // namespace wheelmill::agent
