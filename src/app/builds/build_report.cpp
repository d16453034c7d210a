#include "app/builds/build_report.hpp"

#include <ctime>

#include "base/files.hpp"

namespace wheelmill::app {
namespace {

Result<std::string> place_in_cache() {
  constexpr size_t kept_reports = 20;
  const auto directory = TRY(load_settings()).cache_directory + "/reports";
  TRY(make_directories(directory));
  auto earlier = TRY(list_directory(directory));
  std::erase_if(earlier, [](const std::string& name) {
    return !name.starts_with("wheelmill-build-") || !name.ends_with(".html");
  });
  for (size_t i = 0; i + kept_reports <= earlier.size(); ++i)
    best_effort(remove_tree(join_path(directory, earlier[i])));
  return fmt::format("{}/wheelmill-build-{}-{}.html", directory, std::time(nullptr), random_name(4));
}

}  // namespace

Result<std::string> save_build_report(report::BuildReport report, const BuildResult& build,
                                      std::string path) {
  const auto summary = build.summary();
  for (const auto line : split_lines(summary)) report.summary.emplace_back(trim(line));
  report.events = build.workers.workers;
  for (const auto& record : build.records)
    report.events.push_back({.event = store::SourceCompiled{0, record}});
  std::string page;
  TRY(report::write_build_page(report, [&](std::string_view piece) -> Result<> {
    page += piece;
    return {};
  }));
  if (path.empty()) path = TRY(place_in_cache());
  if (path.contains('/')) TRY(make_directories(parent_path(path)));
  TRY(write_file(path, page));
  return path;
}

}  // namespace wheelmill::app
