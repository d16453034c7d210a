// A job has no socket of the container engine. Its `docker` and `podman` are a small client, which hands each
// call to the outer agent. This header has the messages between the two.
//
// The client first passes four descriptors: its standard streams, and a pipe to which it writes the number of
// each signal that it gets. It then sends a DockerCall, and answers questions until it gets the exit status.
// The outer agent reads the command line. It needs the client only to see files as the job sees them.
#pragma once

#include <cstdint>
#include <variant>

#include "base/text.hpp"

namespace wheelmill::agent {

struct DockerCall {
  Strings arguments;  // The first is "docker" or "podman".
  StringMap environment;

  static auto fields(auto& self) { return std::tie(self.arguments, self.environment); }
};

// Asks about a path of the job. A relative path starts at the client's working directory.
struct PathQuestion {
  enum class Action { find, make_directory, read };
  std::string path;
  Action action = Action::find;

  static auto fields(auto& self) { return std::tie(self.path, self.action); }
};

struct JobPath {
  std::string error;  // If it is not empty, the other fields are not set.
  std::string real;   // Absolute, and without symbolic links.
  bool is_directory = false;
  bool has_mounts_below = false;
  uint64_t device = 0;
  uint64_t inode = 0;
  std::string contents;  // Only for `Action::read`.

  static auto fields(auto& self) {
    return std::tie(self.error, self.real, self.is_directory, self.has_mounts_below, self.device, self.inode,
                    self.contents);
  }
};

// A question, or the call's exit status.
using DockerReply = std::variant<PathQuestion, int>;

}  // namespace wheelmill::agent
