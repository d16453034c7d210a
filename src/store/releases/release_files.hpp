// Reads and writes the files that releases.hpp describes. `root` is the directory of the format's version.
#pragma once

#include <optional>

#include "store/releases/releases.hpp"

namespace wheelmill::store {

std::string releases_root(const std::string& directory);
std::string release_directory(const std::string& root, int64_t id);
std::string package_directory(const std::string& root, const std::string& repository, const std::string& name,
                              const Provenance& run);
// Where an asset's bytes lie, under the directory of its release or package.
std::string asset_file(const std::string& directory, const Asset& asset);

// These two leave the assets unread. Nothing when there is no such release.
Result<std::optional<Release>> read_release(const std::string& root, int64_t id);
Result<std::vector<Release>> read_all_releases(const std::string& root);
Result<std::vector<Asset>> read_assets(const std::string& root, int64_t release);
Result<std::optional<Package>> read_package(const std::string& root, const std::string& directory);

// Fills in the fields of `run` that its record holds. False when it has no record.
Result<bool> read_run_record(const std::string& root, Provenance& run);
Result<> write_run_record(const std::string& root, const Provenance& run);
Result<> write_untracked_files(const std::string& root, const Provenance& run, const Strings& files);

// Without its assets.
Result<> write_release(const std::string& root, const Release& release);
Result<> write_assets(const std::string& root, const Release& release);
Result<> write_package(const std::string& directory, const Package& package);

}  // namespace wheelmill::store
