// Implements GitHub's REST API for release assets.
#include <algorithm>

#include "forge/server/forge_server.hpp"
#include "forge/server/incoming.hpp"
#include "forge/server/routes.hpp"
#include "forge/services/release_forms.hpp"

namespace wheelmill::forge {
namespace {

struct HeldAsset {
  store::Release release;
  store::Asset asset;
};

Result<std::optional<HeldAsset>> find_asset(const ForgeCall& call) {
  for (const auto& listed : TRY(call.publisher().list(call.repository))) {
    const auto release = TRY(call.publisher().find(call.repository, listed.id));
    if (!release) continue;
    const auto asset = std::ranges::find(release->assets, call.id, &store::Asset::id);
    if (asset != release->assets.end()) return HeldAsset{listed, *asset};
  }
  return std::nullopt;
}

void announce_asset(const ForgeCall& call, const store::Release& release, const store::Asset& asset) {
  call.server.publishing.on_published(
      {.release = release.tag, .name = asset.name, .path = asset.file, .size = asset.size});
}

Result<http::Response> list_assets(const ForgeCall& call) {
  const auto release = TRY(call.publisher().find(call.repository, call.id));
  if (!release) return not_found();
  return paged(call, release->assets.size(),
               [&](size_t i) { return asset_form(call.server.url, *release, release->assets[i]); });
}

Result<http::Response> upload_asset(const ForgeCall& call) {
  const auto& request = call.request;
  const auto release = TRY(call.publisher().find(call.repository, call.id));
  if (!release) return not_found();
  const auto wanted = value_or(request.query, "name");
  if (store::asset_name(wanted).empty()) return validation_failed("ReleaseAsset", "name", "missing_field");
  const auto too_large = [] { return fail("Validation Failed: an asset must be under 2 GiB"); };
  if (std::cmp_greater(parse_integer(value_or(request.headers, "content-length")).value_or(0),
                       store::largest_asset)) {
    return too_large();
  }

  auto incoming = TRY(Incoming::open(call.publisher()));
  uint64_t size = 0;
  TRY(request.body([&](std::string_view piece) -> Result<> {
    size += piece.size();
    if (size > store::largest_asset) return too_large();
    return incoming.add(piece);
  }));
  if (size == 0) return fail("Validation Failed: an asset cannot be empty");

  auto asset = incoming.asset(wanted);
  asset.label = value_or(request.query, "label");
  asset.content_type = value_or(request.headers, "content-type", "application/octet-stream");
  const auto added = TRY(call.publisher().add_asset(release->id, std::move(asset)));
  if (!added) return validation_failed("ReleaseAsset", "name", "already_exists");
  if (added->name != wanted) {
    call.server.publishing.on_note(fmt::format(
        "the asset \"{}\" was renamed to {}, as it would be on GitHub{}", wanted, added->name,
        wanted.contains(' ') ? "; a + in the URL means a space, so send %2B for a plus sign" : ""));
  }
  announce_asset(call, *release, *added);
  return json_response(asset_form(call.server.url, *release, *added), 201);
}

Result<http::Response> get_asset(const ForgeCall& call) {
  const auto held = TRY(find_asset(call));
  if (!held) return not_found();
  if (value_or(call.request.headers, "accept").contains("application/octet-stream")) {
    return http::file_response("application/octet-stream", held->asset.file);
  }
  return json_response(asset_form(call.server.url, held->release, held->asset));
}

Result<http::Response> update_asset(const ForgeCall& call) {
  const auto fields = TRY(call.json());
  const auto held = TRY(find_asset(call));
  if (!held) return not_found();
  const auto& [release, before] = *held;
  const auto given_or = [&](std::string_view name, const std::string& old) {
    return fields[name].is(json::Kind::string) ? fields[name].string() : old;
  };
  const auto asset = TRY(call.publisher().rename_asset(release.id, before.id, given_or("name", before.name),
                                                       given_or("label", before.label)));
  if (!asset) return validation_failed("ReleaseAsset", "name", "already_exists");
  if (asset->name != before.name) {
    call.server.publishing.on_published({.release = release.tag, .name = before.name});
    announce_asset(call, release, *asset);
  }
  return json_response(asset_form(call.server.url, release, *asset));
}

Result<http::Response> delete_asset(const ForgeCall& call) {
  const auto held = TRY(find_asset(call));
  if (!held) return not_found();
  TRY(call.publisher().remove_asset(held->release.id, call.id));
  call.server.publishing.on_published({.release = held->release.tag, .name = held->asset.name});
  return http::Response{.status = 204};
}

Result<http::Response> send_named_asset(const ForgeCall& call, const std::string& tag) {
  const auto release = TRY(call.publisher().find_tag(call.repository, tag));
  if (!release) return not_found();
  const auto asset = std::ranges::find(release->assets, file_name(call.rest), &store::Asset::name);
  return asset == release->assets.end() ? not_found()
                                        : http::file_response("application/octet-stream", asset->file);
}

// The rest of the path is "TAG/NAME".
Result<http::Response> download_asset(const ForgeCall& call) {
  return send_named_asset(call, call.rest.substr(0, call.rest.rfind('/')));
}

Result<http::Response> download_latest_asset(const ForgeCall& call) {
  const auto releases = TRY(call.publisher().list(call.repository));
  const auto* latest = latest_release(releases);
  return latest == nullptr ? not_found() : send_named_asset(call, latest->tag);
}

}  // namespace

std::vector<ForgeRoute> asset_routes() {
  return {
      {"GET", "/repos/@/releases/#/assets", Needs::token, list_assets},
      {"POST", "/repos/@/releases/#/assets", Needs::write, upload_asset},
      {"GET", "/repos/@/releases/assets/#", Needs::token, get_asset},
      {"PATCH", "/repos/@/releases/assets/#", Needs::write, update_asset},
      {"DELETE", "/repos/@/releases/assets/#", Needs::write, delete_asset},
      {"GET", "/@/releases/download/*", Needs::nothing, download_asset},
      {"GET", "/@/releases/latest/download/*", Needs::nothing, download_latest_asset},
  };
}

}  // namespace wheelmill::forge
