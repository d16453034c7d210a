// Converts releases and assets to the JSON of GitHub's REST API. Every URL starts with `forge_url`, so that
// clients that follow the URLs stay on the forge.
#pragma once

#include <string_view>
#include <vector>

#include "json/value.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::forge {

// Returns the user that GITHUB_TOKEN belongs to.
json::Value actions_user();
json::Value release_form(std::string_view forge_url, const store::Release& release);
json::Value asset_form(std::string_view forge_url, const store::Release& release, const store::Asset& asset);

// Returns the release that GitHub would mark as latest, or null. `releases` must be sorted newest first.
const store::Release* latest_release(const std::vector<store::Release>& releases);

}  // namespace wheelmill::forge
