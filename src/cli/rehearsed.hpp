// What `release push` and `release remove` act on: the release and the packages that were rehearsed for a
// tag.
#pragma once

#include <optional>

#include "store/releases.hpp"

namespace wheelmill::cli {

struct Rehearsed {
  std::string repository;
  std::optional<store::Release> release;
  std::vector<store::Package> packages;
  size_t outdated_packages = 0;  // Of the same tag, and an older commit.
};

// With no `repository`, it is the present folder's if that has published anything, or else the only one with
// such a tag. Packages that a run of a branch uploaded go by the branch's name.
Result<Rehearsed> find_rehearsed(const std::string& folder, std::string tag, std::string repository);

// By a run's number, how it ended, or else the last run that went on from it. A run that `cache gc` has
// removed is not among them.
StringMap results_of_runs(const std::string& runs_folder);

// "run 3, commit 0123456789ab with uncommitted changes".
std::string describe_source(const store::Provenance& provenance);

}  // namespace wheelmill::cli
