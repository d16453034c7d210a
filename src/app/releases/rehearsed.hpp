// Selects the releases and packages that `release push` and `release remove` act on.
//
// A run publishes only to the local release store, which is called a rehearsal. One tag can have many
// rehearsals, from different runs and projects, and files from different sources must not be mixed.
#pragma once

#include <optional>

#include "app/releases/release_store.hpp"

namespace wheelmill::app {

struct RehearsalChoice {
  std::string tag;         // For packages that were uploaded by a run on a branch, this is the branch's name.
  std::string repository;  // By default, the current repository, or else the only one with this tag.
  // A run's number, or NUMBER@START if several runs had that number. By default the current rehearsal.
  std::string run;
};

// Every rehearsal of the tag in one project, newest first. If `choice` names a run, the project of that run
// is used.
Result<ReleaseStore> find_rehearsals(const Settings& settings, const RehearsalChoice& choice);

// Finds the run that `RehearsalChoice::run` names. Run numbers start again when the history is deleted, so a
// number can be ambiguous. That is an error.
Result<std::optional<store::Provenance>> find_run(const ReleaseStore& rehearsals, const std::string& name);

// Whether `release push` sends the package as part of another run's rehearsal.
bool is_used_by_other_run(const store::Package& package, const ReleaseStore& rehearsals);

// Several projects without an origin can have the same repository name. Returns the directory of the project
// that `repository` means in the current directory, or "" if the name is enough.
Result<std::string> find_project(const Settings& settings, const std::string& repository);

// The files that a push sends.
struct Rehearsed {
  std::string repository;
  std::optional<store::Release> release;  // Includes the assets from earlier rehearsals that it needs.
  std::vector<store::Package> packages;
  // Packages of the same tag but another source. They are not sent.
  size_t outdated_packages = 0;
  std::vector<store::Provenance> later_runs;  // Later rehearsals, which are not sent.
};

Result<Rehearsed> find_rehearsed(const Settings& settings, const RehearsalChoice& choice);

// For example, "run 3, commit 0123456789ab with uncommitted changes".
std::string describe_source(const store::Provenance& provenance);
// The name of the run's conclusion, "unknown" or "in_progress".
std::string result_name(const store::Provenance& provenance);

}  // namespace wheelmill::app
