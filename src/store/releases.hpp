// What runs have published: releases with their assets, and uploads to the package index. Format 1:
//
//   1/releases/ID/release.json     The release.
//   1/releases/ID/assets.json      Its assets.
//   1/releases/ID/ASSET/NAME       The bytes of each, which never change. ASSET is its id.
//   1/packages/HASH/package.json   An upload to the index. HASH is of its repository and file name.
//   1/packages/HASH/ID/NAME        Its bytes.
//   1/last-id, 1/lock, 1/staging/
//
// Writers (publisher.hpp) hold the lock. Readers need none: a file is in place before the JSON that names it,
// and that is replaced by one rename.
#pragma once

#include <cstdint>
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
};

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
  std::string published;  // Empty for a draft.
  Provenance provenance;
  std::vector<Asset> assets;  // Oldest first.
};

// A wheel or an sdist that was uploaded as to PyPI.
struct Package {
  std::string repository;
  std::string project;  // As the upload spelled it.
  std::string version;
  std::string requires_python;
  Asset asset;
};

// Of all repositories, newest first. A folder that does not exist holds none.
Result<std::vector<Release>> read_releases(const std::string& folder);
Result<std::vector<Package>> read_packages(const std::string& folder);

}  // namespace wheelmill::store
