// Where wheelmill keeps things, and the user's configuration file.
#pragma once

#include <cstdint>

#include "backend/container_policy.hpp"
#include "backend/runners.hpp"

namespace wheelmill::app {

// What `max_size = "0"` stands for.
inline constexpr uint64_t no_size_limit = INT64_MAX;

struct Settings {
  std::string runs_directory;
  std::string releases_directory;
  std::string cache_directory;
  std::string file;  // The configuration, which need not exist.

  backend::RunnersByLabel runners;
  std::string container_engine;
  backend::ContainerPolicy containers;
  std::vector<agent::Mount> mounts;
  StringMap mirrors;                             // By "owner/name", in lower case.
  StringMap aliases;                             // Likewise.
  uint64_t object_cache_bytes = 20'000'000'000;  // `cache gc` keeps each of the other caches to it too.
  size_t failed_jobs = 4;                        // How many failed jobs' files are left for `shell`.
  uint64_t runs_bytes = 100'000'000'000;
};

// Goes by WHEELMILL_HOME, WHEELMILL_CONFIG and the XDG variables. It makes the directories, and closes them
// to other users.
Result<Settings> load_settings();
// The same without touching any directory, for a command that uses only the configuration file.
Result<Settings> read_settings();

// Adds a configuration file's text to `settings`. Relative paths in it start at the file's directory.
Result<> read_configuration(std::string_view text, Settings& settings);

// "OWNER/NAME".
Result<> check_repository_name(std::string_view name);

// "500M", "20G", "1.5 TiB", "100 B" or "0".
Result<uint64_t> parse_size(std::string_view text);

// A path as the user wrote it, made absolute from `directory`.
std::string absolute_path(std::string_view path, const std::string& directory);

}  // namespace wheelmill::app
