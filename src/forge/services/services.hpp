// Registers the artifact and cache services. Their routes keep references to the arguments, so the arguments
// must outlive all requests.
#pragma once

#include "forge/server/access.hpp"
#include "forge/server/routes.hpp"
#include "forge/server/uploads.hpp"

namespace wheelmill::forge {

// The service that @actions/artifact uses in version 2 and later.
void add_artifact_service(Site& site, Uploads& uploads, const Grant& grant);
// The service that @actions/cache uses in version 4 and later.
void add_cache_service(Site& site, Uploads& uploads, const Grant& grant);

}  // namespace wheelmill::forge
