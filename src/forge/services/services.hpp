// The services of the forge, one a file. Each adds its routes, which go on using these arguments.
#pragma once

#include "forge/server/access.hpp"
#include "forge/server/routes.hpp"
#include "forge/server/uploads.hpp"

namespace wheelmill::forge {

// What @actions/artifact calls from its version 2 on.
void add_artifact_service(Site& site, Uploads& uploads, const Grant& grant);
// What @actions/cache calls from its version 4 on.
void add_cache_service(Site& site, Uploads& uploads, const Grant& grant);

}  // namespace wheelmill::forge
