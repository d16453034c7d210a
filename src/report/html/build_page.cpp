#include "report/html/build_page.hpp"

#include "report/html/tables.hpp"

namespace wheelmill::report {

Result<> write_build_page(const BuildReport& build, PageSink sink) {
  return TRY(Page::begin(PageKind::build, std::move(sink)))
      .finish(json::Object{{"program", build.program},
                           {"folder", build.directory},
                           {"status", build.status},
                           {"started", build.started_ms},
                           {"seconds", static_cast<double>(build.ended_ms - build.started_ms) / 1000},
                           {"notes", json::array_of(build.summary)},
                           {"workers", workers_data(build.events, build.started_ms)},
                           {"sources", sources_data(build.events)},
                           // The summary lists these.
                           {"python_bound", json::Array{}},
                           {"uncached", json::Array{}}});
}

}  // namespace wheelmill::report
