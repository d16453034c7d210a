// Decides which of several rehearsals of one tag or package is the current one. A rehearsal is a local run of
// a workflow that publishes to the local store instead of GitHub or PyPI.
//
// Every rehearsal is kept, because it may hold the only copy of a wheel. So nothing is replaced in the store.
// Instead these functions work out, on each read, which rehearsal is the current one, and which assets a
// release takes over from earlier rehearsals. They do no I/O.
#pragma once

#include <span>

#include "store/releases/releases.hpp"
#include "store/source/source.hpp"

namespace wheelmill::store {

// Each attempt of `rerun --failed` is a run of its own.
bool is_same_run(const Provenance& a, const Provenance& b);
// Untracked logs do not count as a difference.
bool is_same_source(const Provenance& a, const Provenance& b);
// A repository without an origin is named after its directory, so two projects can have the same name.
bool is_same_project(std::string_view repository, std::string_view directory,
                     std::string_view other_directory);
bool has_succeeded(const Provenance& run);

// The run that created the release, and then those that changed it.
std::vector<Provenance> runs_of(const Release& release);
const Provenance& last_run_of(const Release& release);
bool is_newer(const Release& a, const Release& b);
// Whether both are rehearsals of one tag of one project.
bool is_same_tag(const Release& a, const Release& b);
// Whether both are uploads of one file name by one project.
bool is_same_package(const Package& a, const Package& b);

// Chooses among runs that are listed newest first: the newest that succeeded, or else the newest whose result
// is unknown, or else the newest. Returns its position. The list must not be empty.
size_t choose_current(std::span<const Provenance> runs);

// In the functions below, `all` is newest first, as it is read from the store.

// Whether this is the rehearsal that `release push` and the index use by default.
bool is_current(const Release& release, const std::vector<Release>& all);
bool is_current(const Package& package, const std::vector<Package>& all);

// The release's own assets, and those that earlier rehearsals of its tag built from the same source. Among
// the earlier assets of one name, the newest from a run that succeeded wins.
std::vector<Asset> filled_assets(const Release& release, const std::vector<Release>& all);
// Replaces the assets of every release with its `filled_assets`.
std::vector<Release> fill_releases(const std::vector<Release>& all);

}  // namespace wheelmill::store
