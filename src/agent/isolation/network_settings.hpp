// The user's proxy, package index and certificate settings, which jobs need to reach the network.
#pragma once

#include "base/text.hpp"

namespace wheelmill::agent {

struct NetworkSettings {
  StringMap environment;
  StringMap home_files;  // Path under the job's HOME, to contents.
  Strings paths;         // The certificates and local indexes that they name.
  Strings secrets;       // The credentials that they hold.
  Strings stripped;      // The settings whose credentials were taken out.
};

// Reads the user's variables and pip's, uv's, conda's and npm's files, keeping only what concerns the
// network. A `user:password@` in an address stays only with `share_credentials`.
NetworkSettings read_network_settings(const StringMap& user, bool share_credentials);

}  // namespace wheelmill::agent
