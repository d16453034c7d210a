// One run's view of the stored releases and packages, and its changes to them.
//
// A run does not see what earlier runs of the same workflow and ref published, so a tag can be rehearsed
// again. Within one run, GitHub's and PyPI's rules apply.
//
// A run never destroys what another run published. Its releases and packages are stored next to the earlier
// ones. Before it changes another run's release, a copy of that release is made from hard links.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "base/directory_lock.hpp"
#include "base/files.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::store {

// GitHub's limits.
inline constexpr uint64_t largest_asset = (uint64_t{2} << 30) - 1;
inline constexpr size_t most_assets = 1000;

// Returns the name that GitHub gives to an uploaded file: special characters become dots.
std::string asset_name(std::string_view wanted);
// Whether git accepts this as the name of a tag.
bool is_tag_name(std::string_view tag);

// Removes a release with its assets, whichever run made it. Assets that later rehearsals take over from it
// are first linked into those rehearsals. Returns the names of these assets.
Result<Strings> remove_release(const std::string& directory, int64_t id);
Result<> remove_package(const std::string& directory, const Package& package);

// Records the result of a run that could not record its own. An existing result is not replaced.
Result<> add_missing_result(const std::string& directory, const Provenance& run);

// What `rerun --failed` keeps from the attempt that it resumes.
struct KeptWork {
  Provenance run;           // The earlier attempt.
  std::set<int64_t> cells;  // The numbers, in that attempt, of the cells that do not run again.
  std::set<int64_t> files;  // The ids of the assets and packages that only those cells published.
};

struct CreatedRelease {
  Release release;
  std::string earlier_run;  // The run that made the tag's current release, if there is one.
  size_t other_assets = 0;  // How many assets of that release were built from another source.
};

// Safe to use from several threads and processes. The constructor does not access any file. A method that
// adds or renames something returns an empty optional if the name or tag is already taken.
class Publisher {
 public:
  // If `provenance` has no start time, the current time is used.
  Publisher(std::string directory, Provenance provenance, Strings untracked_files = {});

  // Copies the kept work into this run's own rehearsal, as hard links. The earlier rehearsal stays as it is.
  // Call this before any other method.
  Result<> resume(const KeptWork& work);
  // Records how the run ended, if it has published anything.
  Result<> finish(const std::string& result);

  const Provenance& provenance() const { return provenance_; }

  // Lists the releases, newest first, without their assets.
  Result<std::vector<Release>> list(const std::string& repository) const;
  // Returns the release with its assets, or nothing if there is no such release. For an id from an earlier
  // attempt, it returns this run's copy, which has another id.
  Result<std::optional<Release>> find(const std::string& repository, int64_t id) const;
  // Prefers a published release to a draft.
  Result<std::optional<Release>> find_tag(const std::string& repository, const std::string& tag) const;
  // Whether this run has stored an asset or a package with these contents.
  Result<bool> has_published(const std::string& sha256) const;

  Result<std::optional<CreatedRelease>> create(Release release);
  Result<std::optional<Release>> update(int64_t id, const std::function<void(Release&)>& change);
  // A release of another run is only marked as deleted. Its files are kept.
  Result<> remove(int64_t id);

  // Creates a staging directory for an asset's `file`. `add_asset` and `add_package` move the file from
  // there.
  Result<TemporaryDirectory> stage();
  // An asset of another run is always replaced. With `overwrite`, an asset of this run is replaced too.
  Result<std::optional<Asset>> add_asset(int64_t release, Asset asset, bool overwrite = false);
  Result<std::optional<Asset>> rename_asset(int64_t release, int64_t id, const std::string& name,
                                            const std::string& label);
  Result<> remove_asset(int64_t release, int64_t id);
  // As on PyPI, uploading the same file with the same contents again is not an error.
  Result<std::optional<Package>> add_package(Package package);

 private:
  using AssetFilter = std::function<bool(const Asset&)>;

  Result<DirectoryLock> begin_change();
  bool is_own(const Provenance& other) const;
  bool has_changed(const Release& release) const;
  bool can_see(const Provenance& other) const;
  bool may_open(const Release& release, const std::string& repository) const;
  Result<Release> read_with_assets(int64_t id) const;
  Result<std::vector<Release>> rehearsals_of(const Release& release) const;
  Result<bool> is_tag_taken(const Release& release) const;
  Result<> keep_copy(Release release);
  Result<Release> open_for_change(int64_t id, const AssetFilter& at_risk);
  Result<> take_file(Asset& asset, const std::string& directory);
  Result<> resume_release(Release release, const KeptWork& work);
  Result<> resume_deletion(int64_t id);

  std::string directory_;
  std::string root_;
  Strings untracked_files_;
  bool is_recorded_ = false;  // Guarded by the lock of the store.
  Provenance provenance_;
  std::map<int64_t, int64_t> resumed_ids_;  // From each of Release::earlier_ids to this run's release.
};

}  // namespace wheelmill::store
