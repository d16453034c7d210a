// What `release push` and `release remove` act on: the releases and packages that were rehearsed for a tag.
#pragma once

#include <optional>

#include "app/releases/release_store.hpp"

namespace wheelmill::app {

struct RehearsalChoice {
  std::string tag;         // Packages that a run of a branch uploaded go by the branch's name.
  std::string repository;  // By default the current directory's, or else the only one with this tag.
  std::string run;         // A run's number. By default the current rehearsal.
};

// Every rehearsal of the tag in one project, newest first. With a run, the project is that run's.
Result<ReleaseStore> find_rehearsals(const Settings& settings, const RehearsalChoice& choice);

// The newest of those runs that has this number.
std::optional<store::Provenance> find_run(const ReleaseStore& rehearsals, const std::string& number);

// What a push sends.
struct Rehearsed {
  std::string repository;
  std::optional<store::Release> release;  // With the assets that it takes from earlier rehearsals.
  std::vector<store::Package> packages;
  size_t outdated_packages = 0;               // Of the same tag, and another source.
  std::vector<store::Provenance> later_runs;  // Later rehearsals, which are not sent.
};

Result<Rehearsed> find_rehearsed(const Settings& settings, const RehearsalChoice& choice);

// "run 3, commit 0123456789ab with uncommitted changes".
std::string describe_source(const store::Provenance& provenance);
// A conclusion's name, "unknown" or "in_progress".
std::string result_name(const store::Provenance& provenance);

}  // namespace wheelmill::app
