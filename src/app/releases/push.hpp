// Publishes a rehearsed release to GitHub, and its packages to a package index.
//
// Publishing cannot be undone, so it has separate stages: `prepare` only reads, `check` decides whether
// anything may be sent, and `send` uploads. Between the stages, the command shows the plan and asks the user.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "app/releases/rehearsed.hpp"
#include "forge/client/package_push.hpp"
#include "forge/client/pypi_limits.hpp"
#include "forge/client/release_push.hpp"
#include "wheel/audit/audit.hpp"

namespace wheelmill::app {

struct PushOptions {
  std::string to;  // The repository to publish to. By default, the repository of the rehearsal.
  std::string api_url;
  bool dry_run = false;
  bool force = false;
  bool clobber = false;
  bool draft = false;     // Leave a new release as a draft, so that a later push can add to it.
  bool complete = false;  // The user says that the release has all its files.
};

// The runs that made the release or any of the files, by start time in milliseconds.
std::map<int64_t, store::Provenance> source_runs(const Rehearsed& rehearsed);

// Audits the wheels, and returns true if a wheel has an error. Fails if a file has changed since its run made
// it; --force does not override that failure.
Result<bool> audit_files(const Rehearsed& rehearsed,
                         const std::function<Result<>(const wheel::Finding&)>& show_finding);

struct Push {
  const PushOptions& options;
  const Rehearsed& rehearsed;
  const http::RetryPolicy& retry_policy;
  forge::Twine twine;
  std::optional<forge::GitHubClient> github;  // Empty in a dry run without a token.
  forge::Survey survey;                       // What GitHub already has.
  // The repository's setting. It is asked for only if the push would publish a release that may lack files.
  std::optional<forge::Immutability> immutability;
  std::map<std::string, forge::PypiFiles> pypi_files;  // What PyPI already has, by normalised project name.

  // The repository that receives the release.
  std::string destination() const;
  std::string api_url() const;
  // The commit for the tag. Empty for another repository, which may not have the commit.
  std::string commit() const;
  bool needs_upload(const store::Package& package) const;
  const forge::PypiFiles& files_on_pypi(const std::string& project) const;

  // Finds twine and the GitHub token, and asks GitHub and PyPI what they already have.
  Result<> prepare();
  // Returns the reason why nothing may be sent, if there is one.
  Result<> check(bool has_audit_errors) const;
  // Calls `on_release` with the URL of the release, before the packages are uploaded.
  Result<> send(const std::string& releases_directory,
                const std::function<void(const std::string&)>& on_release);
};

}  // namespace wheelmill::app
