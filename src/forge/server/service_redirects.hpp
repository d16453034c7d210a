// Redirects a step's gh, git, twine, uv and S3 clients to the forge, so that they do not publish to the real
// services. It uses only environment variables and settings files, so the workflow runs unchanged.
#pragma once

#include <string>

#include "base/text.hpp"

namespace wheelmill::forge {

// The user name, password or key of a login that the forge does not check.
inline constexpr std::string_view placeholder_login = "rehearsal";
// If the user gives this variable to the run, S3 clients are left alone.
inline constexpr std::string_view s3_endpoint_variable = "AWS_ENDPOINT_URL_S3";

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
  // Sets the variables of the AWS CLI and SDKs, unless they name a server on the job's loopback address or
  // among its `services`. A client can still be given another endpoint, so an AWS key that is one of
  // `secrets` is replaced too.
  void apply_to_s3(StringMap& environment, const StringMap& secrets, const Strings& services) const;
  // Returns a value for GIT_CONFIG_PARAMETERS that makes git fetch one repository from the forge.
  // `repository` is "owner/name".
  std::string fetch_redirect(const std::string& repository) const;
};

// Add this to a repository's `config` to fetch `origin` from the forge too. The remote keeps its GitHub URL,
// because gh and build scripts read that URL.
inline constexpr std::string_view local_origin_setting = "[remote \"origin\"]\n\tvcs = wheelmill\n";

}  // namespace wheelmill::forge
