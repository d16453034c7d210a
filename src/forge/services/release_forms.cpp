#include "forge/services/release_forms.hpp"

#include <algorithm>

#include "http/http.hpp"

namespace wheelmill::forge {

json::Value actions_user() {
  return json::Object{{"login", "github-actions[bot]"}, {"id", 1}, {"node_id", "U_1"}, {"type", "Bot"}};
}

json::Value asset_form(std::string_view forge_url, const store::Release& release, const store::Asset& asset) {
  return json::Object{
      {"url", fmt::format("{}/repos/{}/releases/assets/{}", forge_url, release.repository, asset.id)},
      {"id", asset.id},
      {"node_id", fmt::format("RA_{}", asset.id)},
      {"name", asset.name},
      {"label", asset.label},
      {"uploader", actions_user()},
      {"content_type", asset.content_type},
      {"state", "uploaded"},
      {"size", asset.size},
      {"digest", "sha256:" + asset.sha256},
      {"download_count", 0},
      {"created_at", asset.created},
      {"updated_at", asset.created},
      {"browser_download_url", fmt::format("{}/{}/releases/download/{}/{}", forge_url, release.repository,
                                           http::encode_path(release.tag), http::encode_path(asset.name))},
  };
}

json::Value release_form(std::string_view forge_url, const store::Release& release) {
  const auto url = fmt::format("{}/repos/{}/releases/{}", forge_url, release.repository, release.id);
  json::Array assets;
  for (const auto& asset : release.assets) assets.push_back(asset_form(forge_url, release, asset));
  return json::Object{
      {"url", url},
      {"assets_url", url + "/assets"},
      {"upload_url", url + "/assets{?name,label}"},
      {"html_url",
       fmt::format("{}/{}/releases/tag/{}", forge_url, release.repository, http::encode_path(release.tag))},
      {"id", release.id},
      {"author", actions_user()},
      {"node_id", fmt::format("RE_{}", release.id)},
      {"tag_name", release.tag},
      {"target_commitish", release.target},
      {"name", release.name},
      {"draft", release.draft},
      {"immutable", false},
      {"prerelease", release.prerelease},
      {"created_at", release.created},
      {"published_at", release.draft ? json::Value() : release.published},
      {"assets", std::move(assets)},
      {"tarball_url", {}},
      {"zipball_url", {}},
      {"body", release.body},
  };
}

const store::Release* latest_release(const std::vector<store::Release>& releases) {
  const auto found = std::ranges::find_if(releases, [](const store::Release& release) {
    return !release.draft && !release.prerelease && release.make_latest != "false";
  });
  return found == releases.end() ? nullptr : &*found;
}

}  // namespace wheelmill::forge
