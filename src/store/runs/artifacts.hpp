// Stores the artifacts of one run.
//
// They are kept as plain files and not as zips, so that users and later jobs can read them without unpacking.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::store {

// How GitHub would deliver an artifact: as a zip of its files, or as a single file.
enum class ArtifactForm { zip, file };

struct Artifact {
  int64_t id = 0;
  std::string name;
  std::string directory;
  std::vector<StoredFile> files;
  // Uploaded by version 3 or older of the actions. GitHub keeps such artifacts separate.
  bool legacy = false;
  ArtifactForm form = ArtifactForm::zip;
  std::chrono::system_clock::time_point created;
};

enum class IfPresent { fail, replace, merge };

// These check GitHub's rules, which also keep every file inside the artifact's directory.
Result<> check_artifact_name(std::string_view name);
Result<> check_artifact_path(std::string_view path);

// Safe to use from several threads.
class Artifacts {
 public:
  explicit Artifacts(std::string directory) : directory_(std::move(directory)) {}

  // Moves `files` from the directory `staged`, which must be on the same file system and hold nothing else.
  // `IfPresent::merge` makes a legacy artifact.
  Result<Artifact> add(const std::string& name, const std::string& staged, const Strings& files,
                       IfPresent if_present, ArtifactForm form = ArtifactForm::zip);
  // Also deletes the artifact's files.
  Result<Artifact> remove(const std::string& name);
  std::optional<Artifact> find(const std::string& name) const;
  // Oldest first.
  std::vector<Artifact> list() const;

 private:
  mutable std::mutex mutex_;
  std::string directory_;
  std::vector<Artifact> artifacts_;
  int64_t last_id_ = 0;
};

}  // namespace wheelmill::store
