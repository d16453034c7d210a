// Reads and writes the files that releases.hpp describes. Only the store's own code should use these
// functions, because they take no lock.
//
// `root` is the directory of the current format version, from `releases_root`.
#pragma once

#include <optional>

#include "store/releases/releases.hpp"

namespace wheelmill::store {

std::string releases_root(const std::string& directory);
std::string release_directory(const std::string& root, int64_t id);
std::string package_directory(const std::string& root, const std::string& repository, const std::string& name,
                              const Provenance& run);
// The path of an asset's file, inside the directory of its release or package.
std::string asset_file(const std::string& directory, const Asset& asset);

// The next two functions do not read the assets. `read_release` returns nothing if there is no such release.
Result<std::optional<Release>> read_release(const std::string& root, int64_t id);
Result<std::vector<Release>> read_all_releases(const std::string& root);
Result<std::vector<Asset>> read_assets(const std::string& root, int64_t release);
Result<std::optional<Package>> read_package(const std::string& root, const std::string& directory);

// Fills in the fields of `run` that come from its record. Returns false if the run has no record.
Result<bool> read_run_record(const std::string& root, Provenance& run);
Result<> write_run_record(const std::string& root, const Provenance& run);
Result<> write_untracked_files(const std::string& root, const Provenance& run, const Strings& files);

// The caller must hold the store's lock.
Result<int64_t> next_release_id(const std::string& root);
// Links the asset's file into the directory of another release or package, and updates `asset.file`.
Result<> link_asset(Asset& asset, const std::string& directory);

// Does not write the assets.
Result<> write_release(const std::string& root, const Release& release);
Result<> write_assets(const std::string& root, const Release& release);
Result<> write_package(const std::string& directory, const Package& package);

}  // namespace wheelmill::store
