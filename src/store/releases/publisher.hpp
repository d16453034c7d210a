// One run's view of the stored releases and packages, and its changes to them.
//
// So that a tag can be rehearsed again, a run does not see what earlier runs of the same workflow and ref
// published. Within a run, GitHub's and PyPI's rules hold.
//
// A run never destroys what another run published. Its releases and packages are stored next to the earlier
// ones. Before it changes another run's release, a copy of that release is made from hard links.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "base/directory_lock.hpp"
#include "base/files.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::store {

// GitHub's limits.
inline constexpr uint64_t largest_asset = (uint64_t{2} << 30) - 1;
inline constexpr size_t most_assets = 1000;

// The name that GitHub gives to an upload: odd characters become dots.
std::string asset_name(std::string_view wanted);
// git's rules.
bool is_tag_name(std::string_view tag);

// Removes a release with its assets, whichever run made it.
Result<> remove_release(const std::string& directory, int64_t id);
Result<> remove_package(const std::string& directory, const Package& package);

// Records the result of a run that could not record its own. A result that is already there stays.
Result<> add_missing_result(const std::string& directory, const Provenance& run);

struct CreatedRelease {
  Release release;
  std::string earlier_run;  // The run of the tag's current release, if there is one.
  size_t other_assets = 0;  // How many assets of that release were built from another source.
};

// Safe to use from several threads and processes. It touches no file before it is asked to.
// A result is empty when the name or tag is already taken.
class Publisher {
 public:
  // Fills in the time of the run's start, if that is not given.
  Publisher(std::string directory, Provenance provenance, Strings untracked_files = {});

  // Records how the run ended, if it has published anything.
  Result<> finish(const std::string& result);

  Provenance provenance() const;
  // For all that is published from now on.
  void add_replaced_step(const std::string& step);

  // Newest first, and without their assets.
  Result<std::vector<Release>> list(const std::string& repository) const;
  // With its assets. Empty when there is none.
  Result<std::optional<Release>> find(const std::string& repository, int64_t id) const;
  // A published release comes before a draft.
  Result<std::optional<Release>> find_tag(const std::string& repository, const std::string& tag) const;

  Result<std::optional<CreatedRelease>> create(Release release);
  Result<std::optional<Release>> update(int64_t id, const std::function<void(Release&)>& change);
  // Another run's release is only marked as deleted.
  Result<> remove(int64_t id);

  // A directory in which to write the `file` of an asset, which the two `add` methods then take away.
  Result<TemporaryDirectory> stage();
  // `overwrite` lets it replace an asset of this run too.
  Result<std::optional<Asset>> add_asset(int64_t release, Asset asset, bool overwrite = false);
  Result<std::optional<Asset>> rename_asset(int64_t release, int64_t id, const std::string& name,
                                            const std::string& label);
  Result<> remove_asset(int64_t release, int64_t id);
  // As on PyPI, the same bytes may be sent again.
  Result<std::optional<Package>> add_package(Package package);

 private:
  using AssetFilter = std::function<bool(const Asset&)>;

  Result<DirectoryLock> begin_change();
  bool is_own(const Provenance& other) const;
  bool has_changed(const Release& release) const;
  bool sees(const Provenance& other) const;
  bool may_open(const Release& release, const std::string& repository) const;
  Result<Release> whole_release(int64_t id) const;
  Result<std::vector<Release>> rehearsals_of(const Release& release) const;
  Result<bool> is_tag_taken(const Release& release) const;
  Result<> keep_copy(Release release);
  Result<Release> open_for_change(int64_t id, const AssetFilter& at_risk);
  Result<> take_file(Asset& asset, const std::string& directory);

  std::string directory_;
  std::string root_;
  Strings untracked_files_;
  bool is_recorded_ = false;  // Guarded by the lock of the store.
  mutable std::mutex mutex_;
  Provenance provenance_;  // Only its replaced steps change.
};

}  // namespace wheelmill::store
