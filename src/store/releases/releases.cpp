#include "store/releases/releases.hpp"

#include <algorithm>
#include <cerrno>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "json/json.hpp"
#include "store/releases/rehearsals.hpp"
#include "store/releases/release_files.hpp"
#include "store/trees.hpp"

namespace wheelmill::store {
namespace {

int64_t whole_number(const json::Value& value) {
  constexpr double max_exact = 9e15;
  return value.number() >= 0 && value.number() < max_exact ? static_cast<int64_t>(value.number()) : 0;
}

json::Value stored_form(const Provenance& from) {
  return json::Object{{"run", from.run},
                      {"started_ms", from.started_ms},
                      {"workflow", from.workflow},
                      {"ref", from.ref},
                      {"commit", from.commit},
                      {"base_commit", from.base_commit},
                      {"uncommitted_changes", from.uncommitted_changes},
                      {"replaced_steps", json::array_of(from.replaced_steps)},
                      {"partial", from.is_partial}};
}

json::Value stored_form(const Asset& asset) {
  return json::Object{{"id", asset.id},           {"name", asset.name},
                      {"label", asset.label},     {"content_type", asset.content_type},
                      {"size", asset.size},       {"sha256", asset.sha256},
                      {"created", asset.created}, {"provenance", stored_form(asset.provenance)}};
}

Provenance parse_provenance(const json::Value& json) {
  Provenance from{.run = json["run"].string(),
                  .started_ms = whole_number(json["started_ms"]),
                  .workflow = json["workflow"].string(),
                  .ref = json["ref"].string(),
                  .commit = json["commit"].string(),
                  .base_commit = json["base_commit"].string(),
                  .uncommitted_changes = json["uncommitted_changes"].boolean(),
                  .is_partial = json["partial"].boolean()};
  for (const auto& step : json["replaced_steps"].array()) from.replaced_steps.push_back(step.string());
  return from;
}

Failure damaged_record(const std::string& file, std::string_view why) {
  return fail("{} is damaged: {}", file, why)
      .help("repair the file, or move it out of the store; the files next to it may be the only copies");
}

Result<Asset> parse_asset(const json::Value& json, const std::string& record) {
  Asset asset{.id = whole_number(json["id"]),
              .name = json["name"].string(),
              .label = json["label"].string(),
              .content_type = json["content_type"].string(),
              .size = static_cast<uint64_t>(whole_number(json["size"])),
              .sha256 = json["sha256"].string(),
              .created = json["created"].string(),
              .provenance = parse_provenance(json["provenance"])};
  if (asset.id == 0 || asset.name.empty() || asset.name.contains('/') || asset.name.starts_with('.')) {
    return damaged_record(record, "it lists a file with an invalid id or name");
  }
  asset.file = asset_file(parent_path(record), asset);
  return asset;
}

// Returns a null value if the file does not exist, for example because another process has removed it.
Result<json::Value> read_record(const std::string& file, json::Kind kind) {
  const auto text = read_file(file);
  if (!text && text.error().system_code == ENOENT) return json::Value();
  auto json = json::from_json(TRY(text));
  if (!json) return damaged_record(file, json.error().message);
  if (!json->is(kind)) return damaged_record(file, fmt::format("it is not {}", json::describe(kind)));
  return json;
}

Result<> write_record(const std::string& file, const json::Value& json) {
  TRY(make_directories(parent_path(file)));
  return write_file_atomically(file, json::to_json(json) + "\n");
}

Result<Strings> names_if_any(const std::string& directory) {
  return link_info(directory) ? list_directory(directory) : Strings{};
}

std::string run_record_stem(const std::string& root, const Provenance& run) {
  return fmt::format("{}/runs/{}-{}", root, run.started_ms, to_percent_encoded(run.run));
}

Result<Provenance> read_provenance(const std::string& root, const json::Value& json) {
  auto run = parse_provenance(json);
  TRY(read_run_record(root, run));
  return run;
}

std::string sent_mark(const std::string& directory, const Asset& asset) {
  return fmt::format("{}/sent/{}", releases_root(directory), asset.id);
}

}  // namespace

std::string releases_root(const std::string& directory) { return directory + "/1"; }

std::string release_directory(const std::string& root, int64_t id) {
  return fmt::format("{}/releases/{}", root, id);
}

std::string package_directory(const std::string& root, const std::string& repository, const std::string& name,
                              const Provenance& run) {
  const auto hash = hash::Sha256()
                        .add(to_lower(fmt::format("{}/{}/{}-{}", repository, name, run.started_ms, run.run)))
                        .hex();
  return fmt::format("{}/packages/{}", root, hash.substr(0, 32));
}

std::string asset_file(const std::string& directory, const Asset& asset) {
  return fmt::format("{}/{}/{}", directory, asset.id, asset.name);
}

Result<std::optional<Release>> read_release(const std::string& root, int64_t id) {
  const auto json = TRY(read_record(release_directory(root, id) + "/release.json", json::Kind::object));
  if (json.is(json::Kind::null)) return std::nullopt;
  auto creator = TRY(read_provenance(root, json["provenance"]));
  Release release{.id = id,
                  .repository = json["repository"].string(),
                  .tag = json["tag"].string(),
                  .target = json["target"].string(),
                  .name = json["name"].string(),
                  .body = json["body"].string(),
                  .draft = json["draft"].boolean(),
                  .prerelease = json["prerelease"].boolean(),
                  .generate_notes = json["generate_notes"].boolean(),
                  .make_latest = json["make_latest"].string(),
                  .created = json["created"].string(),
                  .published = json["published"].string(),
                  .provenance = std::move(creator),
                  .copy_of = whole_number(json["copy_of"])};
  for (const auto& run : json["changed_by"].array())
    release.changed_by.push_back(TRY(read_provenance(root, run)));
  if (json["deleted_by"].is(json::Kind::object))
    release.deleted_by = TRY(read_provenance(root, json["deleted_by"]));
  for (const auto& name : json["removed_names"].array()) release.removed_names.push_back(name.string());
  if (json["creating_cell"].is(json::Kind::number))
    release.creating_cell = whole_number(json["creating_cell"]);
  for (const auto& earlier : json["earlier_ids"].array())
    release.earlier_ids.push_back(whole_number(earlier));
  return release;
}

Result<std::vector<Release>> read_all_releases(const std::string& root) {
  std::vector<Release> releases;
  for (const auto& name : TRY(names_if_any(root + "/releases"))) {
    const auto id = parse_integer(name);
    if (!id) continue;
    if (auto release = TRY(read_release(root, *id))) releases.push_back(*std::move(release));
  }
  std::ranges::sort(releases, is_newer);
  return releases;
}

Result<std::vector<Asset>> read_assets(const std::string& root, int64_t release) {
  const auto file = release_directory(root, release) + "/assets.json";
  const auto json = TRY(read_record(file, json::Kind::array));
  std::vector<Asset> assets;
  for (const auto& item : json.array()) {
    assets.push_back(TRY(parse_asset(item, file)));
    TRY(read_run_record(root, assets.back().provenance));
  }
  return assets;
}

Result<std::optional<Package>> read_package(const std::string& root, const std::string& directory) {
  const auto file = directory + "/package.json";
  const auto json = TRY(read_record(file, json::Kind::object));
  if (json.is(json::Kind::null)) return std::nullopt;
  auto asset = TRY(parse_asset(json["asset"], file));
  TRY(read_run_record(root, asset.provenance));
  return Package{json["repository"].string(),      json["project"].string(), json["version"].string(),
                 json["requires_python"].string(), std::move(asset),         json["for_other_index"] == true};
}

Result<bool> read_run_record(const std::string& root, Provenance& run) {
  const auto json = TRY(read_record(run_record_stem(root, run) + ".json", json::Kind::object));
  if (json.is(json::Kind::null)) return false;
  run.directory = json["directory"].string();
  run.commit_without_logs = json["commit_without_logs"].string();
  run.result = json["result"].string();
  return true;
}

Result<> write_run_record(const std::string& root, const Provenance& run) {
  return write_record(run_record_stem(root, run) + ".json",
                      json::Object{{"directory", run.directory},
                                   {"commit_without_logs", run.commit_without_logs},
                                   {"result", run.result}});
}

Result<> write_untracked_files(const std::string& root, const Provenance& run, const Strings& files) {
  std::string names;
  for (const auto& file : files) names.append(file).push_back('\0');
  TRY(make_directories(root + "/runs"));
  return write_file_atomically(run_record_stem(root, run) + ".untracked", names);
}

Result<> write_release(const std::string& root, const Release& release) {
  json::Array changed_by;
  for (const auto& run : release.changed_by) changed_by.push_back(stored_form(run));
  json::Array earlier_ids;
  for (const int64_t id : release.earlier_ids) earlier_ids.emplace_back(id);
  return write_record(
      release_directory(root, release.id) + "/release.json",
      json::Object{
          {"repository", release.repository},
          {"tag", release.tag},
          {"target", release.target},
          {"name", release.name},
          {"body", release.body},
          {"draft", release.draft},
          {"prerelease", release.prerelease},
          {"generate_notes", release.generate_notes},
          {"make_latest", release.make_latest},
          {"created", release.created},
          {"published", release.published},
          {"provenance", stored_form(release.provenance)},
          {"changed_by", std::move(changed_by)},
          {"deleted_by", release.deleted_by ? stored_form(*release.deleted_by) : json::Value()},
          {"removed_names", json::array_of(release.removed_names)},
          {"copy_of", release.copy_of},
          {"creating_cell", release.creating_cell ? json::Value(*release.creating_cell) : json::Value()},
          {"earlier_ids", std::move(earlier_ids)}});
}

Result<> write_assets(const std::string& root, const Release& release) {
  json::Array assets;
  for (const auto& asset : release.assets) assets.push_back(stored_form(asset));
  return write_record(release_directory(root, release.id) + "/assets.json", std::move(assets));
}

Result<> write_package(const std::string& directory, const Package& package) {
  return write_record(directory + "/package.json",
                      json::Object{{"repository", package.repository},
                                   {"project", package.project},
                                   {"version", package.version},
                                   {"requires_python", package.requires_python},
                                   {"asset", stored_form(package.asset)},
                                   {"for_other_index", package.for_other_index}});
}

Result<int64_t> next_release_id(const std::string& root) {
  const auto file = root + "/last-id";
  const auto last = link_info(file) ? parse_integer(trim(TRY(read_file(file)))) : 0;
  if (!last)
    return fail("{} is damaged", file)
        .help("write a number into it that is higher than every id in {}", root);
  TRY(write_file_atomically(file, fmt::format("{}\n", *last + 1)));
  return *last + 1;
}

Result<> link_asset(Asset& asset, const std::string& directory) {
  const auto target = asset_file(directory, asset);
  if (target == asset.file) return {};
  // A killed process may have left a link there.
  TRY(remove_tree(target));
  TRY(make_directories(parent_path(target)));
  return copy_tree(std::exchange(asset.file, target), target, Copy::hard_link);
}

Result<std::vector<Release>> read_releases(const std::string& directory) {
  const auto root = releases_root(directory);
  auto releases = TRY(read_all_releases(root));
  for (auto& release : releases) release.assets = TRY(read_assets(root, release.id));
  return releases;
}

Result<std::vector<Package>> read_packages(const std::string& directory) {
  const auto all = releases_root(directory) + "/packages";
  std::vector<Package> packages;
  for (const auto& name : TRY(names_if_any(all))) {
    if (auto package = TRY(read_package(releases_root(directory), join_path(all, name))))
      packages.push_back(*std::move(package));
  }
  std::ranges::sort(packages, std::greater(), [](const Package& package) {
    return std::pair(package.asset.provenance.started_ms, package.asset.id);
  });
  return packages;
}

std::optional<int64_t> asset_id_of(const std::string& file) {
  return parse_integer(file_name(parent_path(file)));
}

Strings read_untracked_files(const std::string& directory, const Provenance& run) {
  const auto names = read_file(run_record_stem(releases_root(directory), run) + ".untracked").value_or("");
  Strings files;
  for (const auto name : split(names, '\0')) {
    if (!name.empty()) files.emplace_back(name);
  }
  return files;
}

bool was_sent(const std::string& directory, const Asset& asset) {
  return is_file(sent_mark(directory, asset));
}

Result<> mark_as_sent(const std::string& directory, const Asset& asset) {
  const auto mark = sent_mark(directory, asset);
  TRY(make_directories(parent_path(mark)));
  return write_file(mark, "");
}

}  // namespace wheelmill::store
