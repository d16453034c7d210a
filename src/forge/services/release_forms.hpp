// Releases and assets as GitHub's REST API shows them. `hub` starts every address.
#pragma once

#include <string_view>
#include <vector>

#include "json/value.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::forge {

// Who GITHUB_TOKEN is.
json::Value actions_user();
json::Value release_form(std::string_view hub, const store::Release& release);
json::Value asset_form(std::string_view hub, const store::Release& release, const store::Asset& asset);

// The one that GitHub calls the latest, among releases that are newest first. Null when there is none.
const store::Release* latest_release(const std::vector<store::Release>& releases);

}  // namespace wheelmill::forge
