// Saves the HTML report of a build under `exec`.
#pragma once

#include "app/builds/build_cache.hpp"
#include "report/html/build_page.hpp"

namespace wheelmill::app {

// `report` needs no summary and no events. If `path` is empty, the report goes into the cache directory,
// which keeps the latest ones. Returns the path.
Result<std::string> save_build_report(report::BuildReport report, const BuildResult& build, std::string path);

}  // namespace wheelmill::app
