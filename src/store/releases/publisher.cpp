#include "store/releases/publisher.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include "store/releases/rehearsals.hpp"
#include "store/releases/release_files.hpp"

namespace wheelmill::store {
namespace {

constexpr size_t longest_asset_name = 255;

int64_t milliseconds_now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

Result<DirectoryLock> lock_releases(const std::string& root) {
  TRY(make_directories(root, 0700));
  return DirectoryLock::exclusive(root);
}

// Removes the record first, so that no reader finds a record whose files are gone.
Result<> remove_recorded(const std::string& record) {
  TRY(remove_tree(record));
  return remove_tree(parent_path(record));
}

// Writes the list of the release's assets without those that are `unwanted`, and then removes their files.
Result<> drop_assets(const std::string& root, Release& release,
                     const std::function<bool(const Asset&)>& unwanted) {
  Strings files;
  std::erase_if(release.assets, [&](const Asset& asset) {
    if (unwanted(asset)) files.push_back(asset.file);
    return unwanted(asset);
  });
  TRY(write_assets(root, release));
  for (const auto& file : files) TRY(remove_tree(parent_path(file)));
  return {};
}

}  // namespace

std::string asset_name(std::string_view wanted) {
  constexpr std::string_view signs = "-_+@";
  std::string name;
  for (const char c : wanted) {
    const bool plain = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (plain || signs.contains(c)) {
      name += c;
    } else if (!name.ends_with('.')) {
      name += '.';
    }
  }
  if (name.ends_with('.')) name.pop_back();
  return name.starts_with('.') ? "default" + name : name;
}

bool is_tag_name(std::string_view tag) {
  constexpr std::string_view banned = " ~^:?*[\\\x7F";
  const auto bad_part = [](std::string_view part) {
    return part.empty() || part.starts_with('.') || part.ends_with(".lock");
  };
  const auto bad_byte = [&](char c) { return static_cast<unsigned char>(c) < ' ' || banned.contains(c); };
  return !tag.empty() && !tag.ends_with('.') && tag != "@" && !tag.contains("..") && !tag.contains("@{") &&
         std::ranges::none_of(tag, bad_byte) && std::ranges::none_of(split(tag, '/'), bad_part);
}

Result<Strings> remove_release(const std::string& directory, int64_t id) {
  const auto root = releases_root(directory);
  const auto lock = TRY(lock_releases(root));
  const auto removed = release_directory(root, id);
  const auto all = TRY(read_releases(directory));
  std::set<std::string> still_used;
  for (auto release : all) {
    if (release.id == id) continue;
    const size_t count = release.assets.size();
    for (auto& asset : filled_assets(release, all)) {
      if (!asset.file.starts_with(removed + "/")) continue;
      TRY(link_asset(asset, release_directory(root, release.id)));
      still_used.insert(asset.name);
      release.assets.push_back(std::move(asset));
    }
    if (release.assets.size() == count) continue;
    std::ranges::sort(release.assets, {}, &Asset::id);
    TRY(write_assets(root, release));
  }
  TRY(remove_recorded(removed + "/release.json"));
  return Strings(still_used.begin(), still_used.end());
}

Result<> remove_package(const std::string& directory, const Package& package) {
  const auto root = releases_root(directory);
  const auto lock = TRY(lock_releases(root));
  return remove_recorded(parent_path(parent_path(package.asset.file)) + "/package.json");
}

Result<> add_missing_result(const std::string& directory, const Provenance& run) {
  const auto root = releases_root(directory);
  const auto lock = TRY(lock_releases(root));
  auto stored = run;
  if (TRY(read_run_record(root, stored)) && !stored.result.empty()) return {};
  return write_run_record(root, run);
}

Publisher::Publisher(std::string directory, Provenance provenance, Strings untracked_files)
    : directory_(std::move(directory)),
      root_(releases_root(directory_)),
      untracked_files_(std::move(untracked_files)),
      provenance_(std::move(provenance)) {
  if (provenance_.started_ms == 0) provenance_.started_ms = milliseconds_now();
}

Result<> Publisher::finish(const std::string& result) {
  auto run = provenance();
  if (!TRY(read_run_record(root_, run))) return {};
  run.result = result;
  const auto lock = TRY(lock_releases(root_));
  return write_run_record(root_, run);
}

// Locks the store. The first change also records the run, which has no result until it ends.
Result<DirectoryLock> Publisher::begin_change() {
  auto lock = TRY(lock_releases(root_));
  if (!is_recorded_) {
    TRY(write_untracked_files(root_, provenance(), untracked_files_));
    TRY(write_run_record(root_, provenance()));
    is_recorded_ = true;
  }
  return lock;
}

bool Publisher::is_own(const Provenance& other) const { return is_same_run(other, provenance_); }

bool Publisher::has_changed(const Release& release) const {
  return (is_own(release.provenance) && release.copy_of == 0) ||
         std::ranges::any_of(release.changed_by, [&](const Provenance& run) { return is_own(run); });
}

bool Publisher::can_see(const Provenance& other) const {
  return other.started_ms >= provenance_.started_ms || other.workflow != provenance_.workflow ||
         other.ref != provenance_.ref;
}

bool Publisher::may_open(const Release& release, const std::string& repository) const {
  const auto& deleter = release.deleted_by;
  return equal_ignoring_case(release.repository, repository) && can_see(release.provenance) &&
         is_same_project(repository, release.provenance.directory, provenance_.directory) &&
         !(deleter && can_see(*deleter) && (is_own(*deleter) || has_succeeded(*deleter)));
}

// For each tag, lists this run's releases. If it has none, lists the current rehearsal by another workflow or
// ref.
Result<std::vector<Release>> Publisher::list(const std::string& repository) const {
  auto candidates = TRY(read_all_releases(root_));
  std::erase_if(candidates, [&](const Release& release) {
    const auto& creator = release.provenance;
    const bool is_same_workflow_and_ref =
        creator.workflow == provenance_.workflow && creator.ref == provenance_.ref;
    return !may_open(release, repository) || (is_same_workflow_and_ref && !has_changed(release));
  });
  std::map<std::string, std::vector<const Release*>> by_tag;
  for (const auto& release : candidates) by_tag[release.tag].push_back(&release);

  std::vector<Release> releases;
  for (const auto& [tag, rehearsals] : by_tag) {
    const size_t count = releases.size();
    std::vector<Provenance> runs;
    for (const auto* release : rehearsals) {
      runs.push_back(last_run_of(*release));
      if (has_changed(*release)) releases.push_back(*release);
    }
    if (releases.size() == count) releases.push_back(*rehearsals[choose_current(runs)]);
  }
  std::ranges::sort(releases, std::greater(), [](const Release& release) {
    return std::pair(release.provenance.started_ms, release.id);
  });
  return releases;
}

Result<std::optional<Release>> Publisher::find(const std::string& repository, int64_t id) const {
  if (const auto resumed = resumed_ids_.find(id); resumed != resumed_ids_.end()) id = resumed->second;
  auto release = TRY(read_release(root_, id));
  if (!release || !may_open(*release, repository)) return std::nullopt;
  release->assets = TRY(read_assets(root_, id));
  if (!has_changed(*release)) release->assets = filled_assets(*release, TRY(rehearsals_of(*release)));
  std::erase_if(release->assets, [&](const Asset& asset) { return !can_see(asset.provenance); });
  return release;
}

Result<std::optional<Release>> Publisher::find_tag(const std::string& repository,
                                                   const std::string& tag) const {
  int64_t id = 0;
  for (const auto& release : TRY(list(repository))) {
    if (release.tag == tag && (id == 0 || !release.draft)) id = release.id;
  }
  if (id == 0) return std::nullopt;
  return find(repository, id);
}

Result<bool> Publisher::has_published(const std::string& sha256) const {
  const auto is_it = [&](const Asset& asset) { return is_own(asset.provenance) && asset.sha256 == sha256; };
  const auto is_in = [&](const Release& release) { return std::ranges::any_of(release.assets, is_it); };
  return std::ranges::any_of(TRY(read_releases(directory_)), is_in) ||
         std::ranges::any_of(TRY(read_packages(directory_)), is_it, &Package::asset);
}

Result<Release> Publisher::read_with_assets(int64_t id) const {
  auto release = TRY(read_release(root_, id));
  if (!release) return fail("the release {} has been deleted", id);
  release->assets = TRY(read_assets(root_, id));
  return *std::move(release);
}

// All releases of the same tag and project, with their assets, newest first.
Result<std::vector<Release>> Publisher::rehearsals_of(const Release& release) const {
  auto all = TRY(read_all_releases(root_));
  std::erase_if(all, [&](const Release& other) { return !is_same_tag(release, other); });
  for (auto& other : all) other.assets = TRY(read_assets(root_, other.id));
  return all;
}

// Whether this run has already published another release of the tag.
Result<bool> Publisher::is_tag_taken(const Release& release) const {
  if (release.draft) return false;
  return std::ranges::any_of(TRY(read_all_releases(root_)), [&](const Release& other) {
    return other.id != release.id && is_same_tag(release, other) && is_own(other.provenance) &&
           other.copy_of == 0 && !other.draft;
  });
}

Result<> Publisher::keep_copy(Release release) {
  std::erase_if(release.changed_by, [&](const Provenance& run) { return is_own(run); });
  const int64_t id = TRY(next_release_id(root_));
  release.copy_of = std::exchange(release.id, id);
  for (auto& asset : release.assets) TRY(link_asset(asset, release_directory(root_, id)));
  TRY(write_assets(root_, release));
  return write_release(root_, release);
}

// Returns the release with its assets. It first saves a copy of what other runs put into the release.
// `at_risk` selects the assets that the caller is about to remove or rename.
Result<Release> Publisher::open_for_change(int64_t id, const AssetFilter& at_risk) {
  auto release = TRY(read_with_assets(id));
  if (!has_changed(release)) {
    auto assets = filled_assets(release, TRY(rehearsals_of(release)));
    TRY(keep_copy(release));
    for (auto& asset : assets) TRY(link_asset(asset, release_directory(root_, id)));
    release.assets = std::move(assets);
    release.changed_by.push_back(provenance());
    release.deleted_by.reset();
    TRY(write_assets(root_, release));
    TRY(write_release(root_, release));
    return release;
  }
  // Another run may have added assets since this run first changed the release.
  auto exposed = release.assets;
  std::erase_if(exposed, [&](const Asset& asset) { return is_own(asset.provenance) || !at_risk(asset); });
  if (exposed.empty()) return release;
  for (const auto& other : TRY(rehearsals_of(release))) {
    if (other.id == id) continue;
    std::erase_if(exposed, [&](const Asset& asset) {
      return std::ranges::count(other.assets, asset.id, &Asset::id) > 0;
    });
  }
  if (!exposed.empty()) TRY(keep_copy(release));
  return release;
}

Result<std::optional<CreatedRelease>> Publisher::create(Release release) {
  const auto lock = TRY(begin_change());
  release.id = 0;
  release.provenance = provenance();
  if (TRY(is_tag_taken(release))) return std::nullopt;
  const auto earlier = TRY(rehearsals_of(release));
  release.id = TRY(next_release_id(root_));
  release.created = utc_now();
  release.published = release.draft ? "" : release.created;
  release.assets.clear();
  TRY(write_release(root_, release));

  CreatedRelease created{release};
  const auto current =
      std::ranges::find_if(earlier, [&](const Release& other) { return is_current(other, earlier); });
  if (current == earlier.end() || is_own(last_run_of(*current))) return created;
  created.earlier_run = last_run_of(*current).run;
  created.other_assets = std::ranges::count_if(filled_assets(*current, earlier), [&](const Asset& asset) {
    return !is_same_source(asset.provenance, release.provenance);
  });
  return created;
}

Result<> Publisher::remove(int64_t id) {
  const auto lock = TRY(begin_change());
  const auto release = TRY(read_with_assets(id));
  if (has_changed(release)) {
    TRY(open_for_change(id, [](const Asset&) { return true; }));
    TRY(remove_recorded(release_directory(root_, id) + "/release.json"));
    if (is_own(release.provenance)) return {};
  }
  // Mark the other rehearsals of the tag as deleted too. Otherwise one of them would appear in its place.
  for (auto& other : TRY(rehearsals_of(release))) {
    if (has_changed(other) ||
        (other.deleted_by && has_succeeded(*other.deleted_by) && can_see(*other.deleted_by)))
      continue;
    other.deleted_by = provenance();
    TRY(write_release(root_, other));
  }
  return {};
}

Result<std::optional<Release>> Publisher::update(int64_t id, const std::function<void(Release&)>& change) {
  const auto lock = TRY(begin_change());
  auto release = TRY(open_for_change(id, [](const Asset&) { return false; }));
  change(release);
  if (TRY(is_tag_taken(release))) return std::nullopt;
  if (release.draft || release.published.empty()) release.published = release.draft ? "" : utc_now();
  TRY(write_release(root_, release));
  std::erase_if(release.assets, [&](const Asset& asset) { return !can_see(asset.provenance); });
  return release;
}

Result<TemporaryDirectory> Publisher::stage() {
  // Anything that has been in staging for a day was left by a killed process.
  const int64_t abandoned_ms = milliseconds_now() - std::chrono::milliseconds(std::chrono::days(1)).count();
  const auto staging = root_ + "/staging";
  TRY(make_directories(root_, 0700));
  TRY(make_directories(staging));
  for (const auto& name : TRY(list_directory(staging))) {
    const auto info = link_info(join_path(staging, name));
    if (info && info->modified_ns / 1'000'000 < abandoned_ms)
      best_effort(remove_tree(join_path(staging, name)));
  }
  return TemporaryDirectory::create(staging);
}

Result<> Publisher::take_file(Asset& asset, const std::string& directory) {
  if (asset.name.empty() || asset.name.size() > longest_asset_name || asset.name.contains('/') ||
      asset.name.starts_with('.')) {
    return fail("invalid file name \"{}\"", asset.name);
  }
  asset.id = TRY(next_release_id(root_));
  asset.created = utc_now();
  asset.provenance = provenance();
  const auto staged = std::exchange(asset.file, asset_file(directory, asset));
  TRY(make_directories(parent_path(asset.file)));
  return rename_path(staged, asset.file);
}

Result<std::optional<Asset>> Publisher::add_asset(int64_t release, Asset asset, bool overwrite) {
  const auto lock = TRY(begin_change());
  asset.name = asset_name(asset.name);
  auto whole = TRY(open_for_change(release, [&](const Asset& other) { return other.name == asset.name; }));
  const auto same_name = std::ranges::find(whole.assets, asset.name, &Asset::name);
  if (same_name != whole.assets.end() && is_own(same_name->provenance) && !overwrite) return std::nullopt;
  if (same_name == whole.assets.end() && whole.assets.size() >= most_assets) {
    return fail("a release holds at most {} assets", most_assets);
  }
  TRY(take_file(asset, release_directory(root_, release)));
  whole.assets.push_back(asset);
  TRY(drop_assets(root_, whole,
                  [&](const Asset& other) { return other.name == asset.name && other.id != asset.id; }));
  return asset;
}

Result<std::optional<Asset>> Publisher::rename_asset(int64_t release, int64_t id, const std::string& name,
                                                     const std::string& label) {
  const auto lock = TRY(begin_change());
  const auto safe = asset_name(name);
  auto whole =
      TRY(open_for_change(release, [&](const Asset& other) { return other.id == id || other.name == safe; }));
  const auto asset = std::ranges::find(whole.assets, id, &Asset::id);
  if (asset == whole.assets.end()) return fail("the asset {} has been deleted", id);
  if (safe.empty() || safe.size() > longest_asset_name) return fail("invalid file name \"{}\"", name);
  const auto has_same_name = [&](const Asset& other) { return other.name == safe && other.id != id; };
  const auto same_name = std::ranges::find_if(whole.assets, has_same_name);
  if (same_name != whole.assets.end() && is_own(same_name->provenance)) return std::nullopt;

  whole.removed_names.push_back(std::exchange(asset->name, safe));
  TRY(write_release(root_, whole));
  asset->label = label;
  const auto before = std::exchange(asset->file, asset_file(release_directory(root_, release), *asset));
  TRY(rename_path(before, asset->file));
  auto renamed = *asset;
  TRY(drop_assets(root_, whole, has_same_name));
  return renamed;
}

Result<> Publisher::remove_asset(int64_t release, int64_t id) {
  const auto lock = TRY(begin_change());
  const auto is_target = [&](const Asset& asset) { return asset.id == id; };
  auto whole = TRY(open_for_change(release, is_target));
  const auto asset = std::ranges::find_if(whole.assets, is_target);
  if (asset == whole.assets.end()) return {};
  whole.removed_names.push_back(asset->name);
  TRY(write_release(root_, whole));
  return drop_assets(root_, whole, is_target);
}

Result<std::optional<Package>> Publisher::add_package(Package package) {
  const auto lock = TRY(begin_change());
  for (auto& earlier : TRY(read_packages(directory_))) {
    if (!is_own(earlier.asset.provenance) || !is_same_package(earlier, package)) continue;
    if (earlier.asset.sha256 != package.asset.sha256) return std::nullopt;
    // Many workflows upload to TestPyPI first, and then to PyPI.
    if (earlier.for_other_index && !package.for_other_index) {
      earlier.for_other_index = false;
      TRY(write_package(parent_path(parent_path(earlier.asset.file)), earlier));
    }
    return std::move(earlier);
  }
  const auto directory = package_directory(root_, package.repository, package.asset.name, provenance());
  TRY(take_file(package.asset, directory));
  TRY(write_package(directory, package));
  return package;
}

}  // namespace wheelmill::store
