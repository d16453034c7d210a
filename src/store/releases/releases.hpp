// Stores what runs have published locally: releases with their assets, and uploads to the package index.
// Format 1:
//
//   1/releases/ID/release.json     The release.
//   1/releases/ID/assets.json      The list of its assets.
//   1/releases/ID/ASSET/NAME       An asset's file, which never changes. ASSET is the asset's id.
//   1/packages/HASH/package.json   An upload to the index. HASH covers its repository, file name and run.
//   1/packages/HASH/ID/NAME        The uploaded file.
//   1/runs/START-RUN.json          The result and the source of a run that published something.
//   1/runs/START-RUN.untracked     The names of the untracked files in that source, each followed by a NUL.
//   1/sent/ASSET                   An empty file: `release push` has sent this asset or package.
//   1/last-id, 1/lock, 1/staging/
//
// JSON members and files can be added without a new format version. If a store has no `runs` directory, its
// records are filled in from the history. A tag has one release for each rehearsal, and rehearsals.hpp
// decides which of them is current.
//
// Writers (publisher.hpp) hold the lock. Readers need no lock, because a file is in place before any JSON
// refers to it, and a JSON file is replaced by an atomic rename.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::store {

// The run that published something.
struct Provenance {
  std::string run;
  // Milliseconds since 1970. This tells runs apart even if run numbers have restarted.
  int64_t started_ms = 0;
  std::string workflow;  // The workflow file.
  std::string ref;
  std::string commit;       // The run's GITHUB_SHA, which includes any uncommitted changes.
  std::string base_commit;  // The user's commit without those changes. Empty if there is none.
  bool uncommitted_changes = false;
  Strings replaced_steps;
  bool is_partial = false;  // The user selected only some of the workflow's jobs or cells.

  // These come from the run's record in `runs`.
  std::string directory;            // The project's directory. Empty if it is not known.
  std::string commit_without_logs;  // See Source::commit_without_logs.
  std::string result;               // A conclusion's name, or "unknown". Empty until the run has ended.
};

inline constexpr std::string_view unknown_result = "unknown";

struct Asset {
  int64_t id = 0;
  std::string name;  // A safe file name.
  std::string label;
  std::string content_type;
  uint64_t size = 0;
  std::string sha256;   // In hex.
  std::string created;  // ISO 8601 in UTC, like all dates here.
  Provenance provenance;
  std::string file;  // The path of the stored file. Its last component is `name`.
};

struct Release {
  int64_t id = 0;
  std::string repository;  // "owner/name".
  std::string tag;
  std::string target;  // GitHub's `target_commitish`.
  std::string name;
  std::string body;
  bool draft = false;
  bool prerelease = false;
  bool generate_notes = false;  // GitHub generates the notes on `release push`.
  std::string make_latest;      // "true", "false", "legacy" or empty.
  std::string created;
  std::string published;      // Empty for a draft.
  Provenance provenance;      // The run that created it.
  std::vector<Asset> assets;  // Oldest first.

  std::vector<Provenance> changed_by;    // Other runs that changed it, in order.
  std::optional<Provenance> deleted_by;  // Another run that deleted it. Its files are kept.
  // Assets that a run deleted or renamed. These are not taken over from earlier rehearsals.
  Strings removed_names;
  int64_t copy_of = 0;  // If set, this is a copy of that release, made before another run changed it.
  // The number of the cell that created it, within its run. Not known for a resumed release.
  std::optional<int64_t> creating_cell;
  // Its ids in the attempts that its run resumed. The outputs of kept cells, such as upload URLs, contain
  // them.
  std::vector<int64_t> earlier_ids;
};

// A wheel or an sdist that was uploaded through PyPI's upload API.
struct Package {
  std::string repository;
  std::string project;  // The name as it was spelled in the upload.
  std::string version;
  std::string requires_python;
  Asset asset;
  bool for_other_index = false;  // The workflow sent it only to indexes other than PyPI.
};

// Reads every rehearsal of all repositories, newest first. A release lists only its own assets, and not those
// it takes over from earlier rehearsals. A missing directory gives an empty list.
Result<std::vector<Release>> read_releases(const std::string& directory);
Result<std::vector<Package>> read_packages(const std::string& directory);

// Returns the id of the asset or package that is, or once was, stored at this path.
std::optional<int64_t> asset_id_of(const std::string& file);

// The untracked files in the source of a run. Empty for a run that did not record them.
Strings read_untracked_files(const std::string& directory, const Provenance& run);

// Whether `release push` has sent the file, so that the store no longer holds its only copy.
bool was_sent(const std::string& directory, const Asset& asset);
Result<> mark_as_sent(const std::string& directory, const Asset& asset);

}  // namespace wheelmill::store
