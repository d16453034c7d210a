// Copies the user's proxy, package index and certificate settings into a job. A job starts with an empty home
// and a clean environment, and on many machines could not download anything without these settings.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

// What a local path in a setting is for. Each value lets a job see more of a directory than the one before.
enum class PathUse { find_links, index, certificates };

struct NetworkSettings {
  StringMap environment;
  StringMap home_files;  // Maps a path relative to the job's HOME to the file's contents.
  // The certificates and local indexes that the settings refer to.
  std::map<std::string, PathUse> paths;
  Strings secrets;   // The credentials in the settings, to be masked in logs.
  Strings stripped;  // The environment variables and files from which credentials were removed.

  // Returns the text that the job gets. With `with_credentials`, credentials stay and are added to `secrets`.
  // Otherwise they are removed.
  std::string admit(const std::string& origin, std::string text, bool with_credentials);
};

// Reads the user's environment and the configuration files of pip, uv, conda and npm. Keeps only network
// settings, and keeps credentials only with `share_credentials`.
Result<NetworkSettings> read_network_settings(const StringMap& user, bool share_credentials);

}  // namespace wheelmill::agent
