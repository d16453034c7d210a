// Redirects a step's gh, git, twine and uv to the forge, so that they do not publish to the real services. It
// uses only environment variables and settings files, so the workflow runs unchanged.
#pragma once

#include <string>

#include "base/text.hpp"

namespace wheelmill::forge {

struct ServiceRedirects {
  std::string forge_url;  // The forge's URL for this job.
  std::string directory;  // A directory in the job, for the settings files.

  // This file makes gh send all requests, for any host, as plain HTTP to a Unix socket.
  std::string gh_settings_file() const { return directory + "/gh/config.yml"; }
  static std::string gh_settings(const std::string& socket);

  // Sets the environment variables for gh, git, twine and uv. They override the workflow's own values.
  void apply(StringMap& environment) const;
  // `files` holds the step's script. If the script passes twine an option that needs twine_options.py, adds
  // that module to `files` and to PYTHONPATH.
  void apply_to_twine(StringMap& files, StringMap& environment) const;
};

// Add this to a repository's `config` to fetch `origin` from the forge too. The remote keeps its GitHub URL,
// because gh and build scripts read that URL.
inline constexpr std::string_view local_origin_setting = "[remote \"origin\"]\n\tvcs = wheelmill\n";

}  // namespace wheelmill::forge
