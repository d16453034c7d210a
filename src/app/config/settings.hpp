// The user's settings: the directories that wheelmill uses, and the configuration file.
//
// Only this file can define runners, mounts and container rules. A repository's wheelmill.toml cannot,
// because it comes with the workflow and is no more trusted than the workflow.
#pragma once

#include <cstdint>

#include "backend/container_policy.hpp"
#include "backend/runners.hpp"
#include "remote/policy.hpp"

namespace wheelmill::app {

// The value of `max_size = "0"`.
inline constexpr uint64_t no_size_limit = INT64_MAX;

struct Settings {
  std::string runs_directory;
  std::string releases_directory;
  std::string cache_directory;
  std::string file;  // The path of the configuration file, which may not exist.

  backend::RunnersByLabel runners;
  std::string container_engine;
  backend::ContainerPolicy containers;
  std::vector<agent::Mount> mounts;
  StringMap mirrors;  // By "owner/name", in lower case.
  StringMap aliases;  // By "owner/name" of the fork, in lower case.
  remote::Choice remote;
  // `cache gc` also applies this limit to each of the other caches.
  uint64_t object_cache_bytes = 20'000'000'000;
  size_t failed_jobs = 4;  // How many failed jobs keep their directories for `shell`.
  uint64_t runs_bytes = 100'000'000'000;
};

// Reads WHEELMILL_HOME, WHEELMILL_CONFIG, the XDG variables and the configuration file. Creates the
// directories, and makes them private to the user.
Result<Settings> load_settings();
// Like `load_settings`, but creates and changes no directory.
Result<Settings> read_settings();

// Parses a configuration file's text into `settings`. Relative paths are relative to the file's directory.
Result<> read_configuration(std::string_view text, Settings& settings);

// Fails unless the name has the form OWNER/NAME.
Result<> check_repository_name(std::string_view name);

// Parses a size in bytes, such as "500M", "20G", "1.5 TiB", "100 B" or "0".
Result<uint64_t> parse_size(std::string_view text);

// Expands a leading `~`, and resolves a relative path against `directory`.
std::string absolute_path(std::string_view path, const std::string& directory);

}  // namespace wheelmill::app
