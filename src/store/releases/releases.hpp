// What runs have published: releases with their assets, and uploads to the package index. Format 1:
//
//   1/releases/ID/release.json     The release.
//   1/releases/ID/assets.json      Its assets.
//   1/releases/ID/ASSET/NAME       The bytes of each, which never change. ASSET is its id.
//   1/packages/HASH/package.json   An upload to the index. HASH is of its repository, file name and run.
//   1/packages/HASH/ID/NAME        Its bytes.
//   1/runs/START-RUN.json          The result and the source of a run that published something.
//   1/runs/START-RUN.untracked     The names of the untracked files in that source, each followed by a NUL.
//   1/sent/ASSET                   An empty file: `release push` has sent this asset or package.
//   1/last-id, 1/lock, 1/staging/
//
// JSON members and files may be added without a new format. A store without `runs` gets those records from
// the history. A tag has one release for each rehearsal, and rehearsals.hpp says which of them counts.
//
// Writers (publisher.hpp) hold the lock. Readers need none: a file is in place before the JSON that names it,
// and that is replaced by one rename.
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
  int64_t started_ms = 0;  // Since 1970. It tells runs apart even after their numbers have begun anew.
  std::string workflow;    // Its file.
  std::string ref;
  std::string commit;       // The run's GITHUB_SHA, which holds any uncommitted changes.
  std::string base_commit;  // The user's own commit beneath those. Empty when there is none.
  bool uncommitted_changes = false;
  Strings replaced_steps;

  // These come from the run's record in `runs`.
  std::string directory;            // The project's. Empty when it is not known.
  std::string commit_without_logs;  // As in Source.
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
  std::string created;  // ISO 8601 in UTC, as all times here.
  Provenance provenance;
  std::string file;  // Where its bytes are. The last part is `name`.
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
  bool generate_notes = false;  // Left for GitHub to do, on `release push`.
  std::string make_latest;      // "true", "false", "legacy" or empty.
  std::string created;
  std::string published;      // Empty for a draft.
  Provenance provenance;      // The run that created it.
  std::vector<Asset> assets;  // Oldest first.

  std::vector<Provenance> changed_by;    // Other runs that changed it, in order.
  std::optional<Provenance> deleted_by;  // Another run that deleted it. Its files are kept.
  Strings removed_names;  // Assets that a run deleted or renamed. Earlier rehearsals do not fill these in.
  int64_t copy_of = 0;    // If set, this is that release as it was before another run changed it.
};

// A wheel or an sdist that was uploaded as to PyPI.
struct Package {
  std::string repository;
  std::string project;  // As the upload spelled it.
  std::string version;
  std::string requires_python;
  Asset asset;
  bool for_other_index = false;  // The workflow sent it only to indexes other than PyPI.
};

// Every rehearsal of all repositories, newest first, each with only the assets that are stored in it. A
// directory that does not exist holds none.
Result<std::vector<Release>> read_releases(const std::string& directory);
Result<std::vector<Package>> read_packages(const std::string& directory);

// The untracked files in the source of a run. Empty for a run that did not record them.
Strings read_untracked_files(const std::string& directory, const Provenance& run);

// Whether `release push` has sent the file, so that this is no longer its only copy.
bool was_sent(const std::string& directory, const Asset& asset);
Result<> mark_as_sent(const std::string& directory, const Asset& asset);

}  // namespace wheelmill::store
