// Turns the programs of a step towards the forge, and away from the services that it stands in for.
#pragma once

#include <string>

#include "base/text.hpp"

namespace wheelmill::forge {

struct ServiceRedirects {
  std::string hub;        // Its address.
  std::string directory;  // In the job, for the files below.

  // gh sends everything, whatever its host, in plain HTTP to the socket that this file names.
  std::string gh_settings_file() const { return directory + "/gh/config.yml"; }
  static std::string gh_settings(const std::string& socket);

  // Sets the variables of gh, git, twine and uv over whatever the workflow has set.
  void apply(StringMap& environment) const;
  // Adds to a step's `files`, which hold its script, and to its environment what that script's twine needs.
  void apply_to_twine(StringMap& files, StringMap& environment) const;
};

// What to add to a repository's `config` so that its `origin` is fetched from the forge too, while its
// address stays GitHub's, which gh and build scripts read.
inline constexpr std::string_view local_origin_setting = "[remote \"origin\"]\n\tvcs = wheelmill\n";

}  // namespace wheelmill::forge
