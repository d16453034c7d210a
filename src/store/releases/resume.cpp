// Starts the rehearsal of a `rerun --failed` from what the earlier attempt published.
#include <algorithm>

#include "store/releases/publisher.hpp"
#include "store/releases/rehearsals.hpp"
#include "store/releases/release_files.hpp"

namespace wheelmill::store {

Result<> Publisher::resume(const KeptWork& work) {
  // The kept files may have been built from untracked files that this attempt no longer sees.
  for (auto& file : read_untracked_files(directory_, work.run)) {
    if (std::ranges::count(untracked_files_, file) == 0) untracked_files_.push_back(std::move(file));
  }
  for (auto& release : TRY(read_releases(directory_))) {
    if (is_same_run(last_run_of(release), work.run)) {
      TRY(resume_release(std::move(release), work));
    } else if (release.deleted_by && is_same_run(*release.deleted_by, work.run) &&
               !has_succeeded(*release.deleted_by)) {
      TRY(resume_deletion(release.id));
    }
  }
  for (auto& package : TRY(read_packages(directory_))) {
    auto& asset = package.asset;
    if (!is_same_run(asset.provenance, work.run) || !work.files.contains(asset.id)) continue;
    const auto lock = TRY(begin_change());
    const auto directory = package_directory(root_, package.repository, asset.name, provenance());
    asset.provenance = provenance();
    TRY(link_asset(asset, directory));
    TRY(write_package(directory, package));
  }
  return {};
}

Result<> Publisher::resume_release(Release release, const KeptWork& work) {
  const int64_t known_id = release.copy_of == 0 ? release.id : release.copy_of;
  // A release can have several copies. The newest comes first.
  if (resumed_ids_.contains(known_id)) return {};
  std::erase_if(release.assets, [&](const Asset& asset) {
    return is_same_run(asset.provenance, work.run) && !work.files.contains(asset.id);
  });
  const bool is_created_again =
      release.changed_by.empty() && release.creating_cell && !work.cells.contains(*release.creating_cell);
  if (is_created_again && release.assets.empty()) return {};

  const auto lock = TRY(begin_change());
  release.id = TRY(next_release_id(root_));
  release.earlier_ids.push_back(known_id);
  for (const int64_t id : release.earlier_ids) resumed_ids_[id] = release.id;
  (release.changed_by.empty() ? release.provenance : release.changed_by.back()) = provenance();
  release.copy_of = 0;
  release.creating_cell.reset();
  release.deleted_by.reset();
  for (auto& asset : release.assets) {
    if (is_same_run(asset.provenance, work.run)) asset.provenance = provenance();
    TRY(link_asset(asset, release_directory(root_, release.id)));
  }
  TRY(write_assets(root_, release));
  return write_release(root_, release);
}

// The earlier attempt deleted another workflow's release. That takes effect if this attempt succeeds.
Result<> Publisher::resume_deletion(int64_t id) {
  const auto lock = TRY(begin_change());
  auto release = TRY(read_with_assets(id));
  release.deleted_by = provenance();
  return write_release(root_, release);
}

}  // namespace wheelmill::store
