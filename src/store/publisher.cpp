#include "store/publisher.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include "compile/lock.hpp"
#include "store/release_files.hpp"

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

Result<compile::FileLock> lock_releases(const std::string& root) {
  TRY(make_folders(root, 0700));
  return compile::FileLock::take(root + "/lock");
}

// Under the lock.
Result<int64_t> next_release_id(const std::string& root) {
  const auto file = root + "/last-id";
  const auto last = link_info(file) ? parse_integer(trim(TRY(read_file(file)))) : 0;
  if (!last) return fail("{} is damaged", file).help("put in it a number above every id in {}", root);
  TRY(write_file_atomically(file, fmt::format("{}\n", *last + 1)));
  return *last + 1;
}

// The record goes first, so that no reader finds one whose files are gone.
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

Result<> remove_release(const std::string& folder, int64_t id) {
  const auto root = releases_root(folder);
  const auto lock = TRY(lock_releases(root));
  return remove_recorded(release_folder(root, id) + "/release.json");
}

Result<> remove_package(const std::string& folder, const Package& package) {
  const auto root = releases_root(folder);
  const auto lock = TRY(lock_releases(root));
  return remove_recorded(package_folder(root, package.repository, package.asset.name) + "/package.json");
}

Publisher::Publisher(std::string folder, Provenance provenance)
    : folder_(std::move(folder)), root_(releases_root(folder_)), provenance_(std::move(provenance)) {
  if (provenance_.started_ms == 0) provenance_.started_ms = milliseconds_now();
}

Provenance Publisher::provenance() const {
  const std::lock_guard lock(mutex_);
  return provenance_;
}

void Publisher::add_replaced_step(const std::string& step) {
  const std::lock_guard lock(mutex_);
  auto& steps = provenance_.replaced_steps;
  if (std::ranges::count(steps, step) == 0) steps.push_back(step);
}

bool Publisher::is_own(const Provenance& other) const {
  return other.started_ms == provenance_.started_ms && other.run == provenance_.run;
}

bool Publisher::sees(const Provenance& other) const {
  return other.started_ms >= provenance_.started_ms || other.workflow != provenance_.workflow ||
         other.ref != provenance_.ref;
}

Result<std::vector<Release>> Publisher::list(const std::string& repository) const {
  auto releases = TRY(read_all_releases(root_));
  std::erase_if(releases, [&](const Release& release) {
    return !equal_ignoring_case(release.repository, repository) || !sees(release.provenance);
  });
  return releases;
}

Result<std::optional<Release>> Publisher::find(const std::string& repository, int64_t id) const {
  auto release = TRY(read_release(root_, id));
  if (!release || !equal_ignoring_case(release->repository, repository) || !sees(release->provenance)) {
    return std::nullopt;
  }
  release->assets = TRY(read_assets(root_, id));
  std::erase_if(release->assets, [&](const Asset& asset) { return !sees(asset.provenance); });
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

Result<Release> Publisher::whole_release(int64_t id) const {
  auto release = TRY(read_release(root_, id));
  if (!release) return fail("the release {} has been deleted", id);
  release->assets = TRY(read_assets(root_, id));
  return *std::move(release);
}

// False when this run has published the tag. Otherwise the other runs' releases of it go, except that the
// newest is left for the caller to deal with.
Result<bool> Publisher::make_way(const Release& release, std::optional<Release>& replaced) {
  auto rivals = TRY(read_all_releases(root_));
  std::erase_if(rivals, [&](const Release& other) {
    return other.id == release.id || other.tag != release.tag ||
           !equal_ignoring_case(other.repository, release.repository);
  });
  const auto holds_tag = [&](const Release& other) { return is_own(other.provenance) && !other.draft; };
  if (!release.draft && std::ranges::any_of(rivals, holds_tag)) return false;
  for (const auto& other : rivals) {
    if (is_own(other.provenance)) continue;
    if (replaced) {
      TRY(remove_recorded(release_folder(root_, other.id) + "/release.json"));
    } else {
      replaced = TRY(whole_release(other.id));
    }
  }
  return true;
}

Result<std::optional<CreatedRelease>> Publisher::create(Release release) {
  const auto lock = TRY(lock_releases(root_));
  std::optional<Release> replaced;
  release.id = 0;
  if (!TRY(make_way(release, replaced))) return std::nullopt;
  release.id = replaced ? replaced->id : TRY(next_release_id(root_));
  release.created = utc_now();
  release.published = release.draft ? "" : release.created;
  release.provenance = provenance();
  release.assets.clear();
  const auto is_outdated = [&](const Asset& asset) { return asset.provenance.commit != provenance_.commit; };
  const size_t dropped = replaced ? std::ranges::count_if(replaced->assets, is_outdated) : 0;
  if (replaced) TRY(drop_assets(root_, *replaced, is_outdated));
  TRY(write_release(root_, release));
  auto seen = TRY(find(release.repository, release.id));
  return CreatedRelease{std::move(seen).value_or(release), replaced ? replaced->provenance.run : "", dropped};
}

Result<std::optional<Release>> Publisher::update(int64_t id, const std::function<void(Release&)>& change) {
  const auto lock = TRY(lock_releases(root_));
  auto release = TRY(whole_release(id));
  change(release);
  std::optional<Release> replaced;
  if (!TRY(make_way(release, replaced))) return std::nullopt;
  if (replaced) TRY(remove_recorded(release_folder(root_, replaced->id) + "/release.json"));
  if (release.draft || release.published.empty()) release.published = release.draft ? "" : utc_now();
  TRY(write_release(root_, release));
  std::erase_if(release.assets, [&](const Asset& asset) { return !sees(asset.provenance); });
  return release;
}

Result<TemporaryFolder> Publisher::stage() {
  // What has lain there for a day belongs to a process that was killed.
  const int64_t abandoned_ms = milliseconds_now() - std::chrono::milliseconds(std::chrono::days(1)).count();
  const auto staging = root_ + "/staging";
  TRY(make_folders(root_, 0700));
  TRY(make_folders(staging));
  for (const auto& name : TRY(list_folder(staging))) {
    const auto info = link_info(join_path(staging, name));
    if (info && info->modified_ns / 1'000'000 < abandoned_ms)
      best_effort(remove_tree(join_path(staging, name)));
  }
  return TemporaryFolder::create(staging);
}

Result<> Publisher::take_file(Asset& asset, const std::string& folder) {
  if (asset.name.empty() || asset.name.size() > longest_asset_name || asset.name.contains('/') ||
      asset.name.starts_with('.')) {
    return fail("\"{}\" cannot name a file", asset.name);
  }
  asset.id = TRY(next_release_id(root_));
  asset.created = utc_now();
  asset.provenance = provenance();
  const auto staged = std::exchange(asset.file, asset_file(folder, asset));
  TRY(make_folders(parent_path(asset.file)));
  return rename_path(staged, asset.file);
}

Result<std::optional<Asset>> Publisher::add_asset(int64_t release, Asset asset, bool overwrite) {
  const auto lock = TRY(lock_releases(root_));
  auto whole = TRY(whole_release(release));
  asset.name = asset_name(asset.name);
  const auto rival = std::ranges::find(whole.assets, asset.name, &Asset::name);
  if (rival != whole.assets.end() && is_own(rival->provenance) && !overwrite) return std::nullopt;
  if (rival == whole.assets.end() && whole.assets.size() >= most_assets) {
    return fail("a release holds at most {} assets", most_assets);
  }
  TRY(take_file(asset, release_folder(root_, release)));
  whole.assets.push_back(asset);
  TRY(drop_assets(root_, whole,
                  [&](const Asset& other) { return other.name == asset.name && other.id != asset.id; }));
  return asset;
}

Result<std::optional<Asset>> Publisher::rename_asset(int64_t release, int64_t id, const std::string& name,
                                                     const std::string& label) {
  const auto lock = TRY(lock_releases(root_));
  auto whole = TRY(whole_release(release));
  const auto asset = std::ranges::find(whole.assets, id, &Asset::id);
  const auto safe = asset_name(name);
  if (asset == whole.assets.end()) return fail("the asset {} has been deleted", id);
  if (safe.empty() || safe.size() > longest_asset_name) return fail("\"{}\" cannot name a file", name);
  const auto is_rival = [&](const Asset& other) { return other.name == safe && other.id != id; };
  const auto rival = std::ranges::find_if(whole.assets, is_rival);
  if (rival != whole.assets.end() && is_own(rival->provenance)) return std::nullopt;

  asset->name = safe;
  asset->label = label;
  const auto before = std::exchange(asset->file, asset_file(release_folder(root_, release), *asset));
  TRY(rename_path(before, asset->file));
  auto renamed = *asset;
  TRY(drop_assets(root_, whole, is_rival));
  return renamed;
}

Result<> Publisher::remove_asset(int64_t release, int64_t id) {
  const auto lock = TRY(lock_releases(root_));
  auto whole = TRY(whole_release(release));
  return drop_assets(root_, whole, [&](const Asset& asset) { return asset.id == id; });
}

Result<std::optional<Package>> Publisher::add_package(Package package) {
  const auto lock = TRY(lock_releases(root_));
  const auto folder = package_folder(root_, package.repository, package.asset.name);
  const auto earlier = TRY(read_package(folder));
  if (earlier && is_own(earlier->asset.provenance)) {
    return earlier->asset.sha256 == package.asset.sha256 ? earlier : std::nullopt;
  }
  TRY(take_file(package.asset, folder));
  TRY(write_package(folder, package));
  if (earlier) TRY(remove_tree(parent_path(earlier->asset.file)));
  return package;
}

}  // namespace wheelmill::store
