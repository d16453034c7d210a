// The user's proxy, package index and certificate settings, which jobs need to reach the network.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

struct NetworkSettings {
  StringMap environment;
  StringMap home_files;  // Path under the job's HOME, to contents.
  Strings paths;         // The certificates and local indexes that they name.
  Strings secrets;       // The credentials that they hold.
  Strings stripped;      // The settings whose credentials were taken out.

  // Returns the text as a job gets it. Its credentials are either removed, or added to the secrets.
  std::string admit(const std::string& origin, std::string text, bool with_credentials);
};

// Reads the user's variables and pip's, uv's, conda's and npm's files, keeping only what concerns the
// network. Credentials stay only with `share_credentials`.
Result<NetworkSettings> read_network_settings(const StringMap& user, bool share_credentials);

}  // namespace wheelmill::agent
