// One run's view of the stored releases and packages, and its changes to them.
//
// So that a tag can be rehearsed again, a run does not see what earlier runs of the same workflow and ref
// published, and whatever another run published gives way to a new release, asset or package of its name.
// Within a run, GitHub's and PyPI's rules hold.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "base/files.hpp"
#include "store/releases.hpp"

namespace wheelmill::store {

// GitHub's limits.
inline constexpr uint64_t largest_asset = (uint64_t{2} << 30) - 1;
inline constexpr size_t most_assets = 1000;

// The name that GitHub gives to an upload: odd characters become dots.
std::string asset_name(std::string_view wanted);
// git's rules.
bool is_tag_name(std::string_view tag);

// Removes a release with its assets, whichever run made it.
Result<> remove_release(const std::string& folder, int64_t id);
Result<> remove_package(const std::string& folder, const Package& package);

struct CreatedRelease {
  Release release;
  std::string replaced_run;   // That of the release whose place it took, if any.
  size_t dropped_assets = 0;  // Those of that release that were built from another source.
};

// Safe to use from several threads and processes. It touches no file before it is asked to.
// A result is empty when the name or tag is already taken.
class Publisher {
 public:
  // Fills in the time of the run's start, if that is not given.
  Publisher(std::string folder, Provenance provenance);

  Provenance provenance() const;
  // For all that is published from now on.
  void add_replaced_step(const std::string& step);

  // Newest first, and without their assets.
  Result<std::vector<Release>> list(const std::string& repository) const;
  // With its assets. Empty when there is none.
  Result<std::optional<Release>> find(const std::string& repository, int64_t id) const;
  // A published release comes before a draft.
  Result<std::optional<Release>> find_tag(const std::string& repository, const std::string& tag) const;

  // Of a release that it replaces, the assets that were made from this run's commit stay.
  Result<std::optional<CreatedRelease>> create(Release release);
  Result<std::optional<Release>> update(int64_t id, const std::function<void(Release&)>& change);
  Result<> remove(int64_t id) { return remove_release(folder_, id); }

  // A folder in which to write the `file` of an asset, which the two `add` methods then take away.
  Result<TemporaryFolder> stage();
  // `overwrite` lets it replace an asset of this run too.
  Result<std::optional<Asset>> add_asset(int64_t release, Asset asset, bool overwrite = false);
  Result<std::optional<Asset>> rename_asset(int64_t release, int64_t id, const std::string& name,
                                            const std::string& label);
  Result<> remove_asset(int64_t release, int64_t id);
  // As on PyPI, the same bytes may be sent again.
  Result<std::optional<Package>> add_package(Package package);

 private:
  bool is_own(const Provenance& other) const;
  bool sees(const Provenance& other) const;
  Result<Release> whole_release(int64_t id) const;
  Result<bool> make_way(const Release& release, std::optional<Release>& replaced);
  Result<> take_file(Asset& asset, const std::string& folder);

  std::string folder_;
  std::string root_;
  mutable std::mutex mutex_;
  Provenance provenance_;  // Only its replaced steps change.
};

}  // namespace wheelmill::store
