// Writes the HTML report of a build under `exec`: its summary, its workers and its compiles.
#pragma once

#include "report/html/page.hpp"
#include "store/runs/history.hpp"

namespace wheelmill::report {

struct BuildReport {
  std::string program;  // Without its arguments, which may hold secrets.
  std::string directory;
  int status = 0;
  int64_t started_ms = 0;
  int64_t ended_ms = 0;
  Strings summary;
  std::vector<store::PastEvent> events;  // SourceCompiled and WorkerUsed.
};

Result<> write_build_page(const BuildReport& build, PageSink sink);

}  // namespace wheelmill::report
