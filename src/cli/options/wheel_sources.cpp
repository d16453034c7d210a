#include "cli/options/wheel_sources.hpp"

#include "app/config/settings.hpp"
#include "app/releases/rehearsed.hpp"

namespace wheelmill::cli {

std::vector<Option> with_source_options(index::Sources& sources, const std::vector<Option>& others) {
  std::vector<Option> options{
      {"paths", "PATH...", "Wheel files or directories; by default the local releases and packages",
       &sources.paths},
      {"--repository", "OWNER/NAME", "Use only the wheels that this repository published",
       &sources.repository},
      {"--release", "TAG", "Use only this release; can be repeated", &sources.tags},
  };
  options.insert(options.end(), others.begin(), others.end());
  return options;
}

Result<index::Sources> complete_sources(index::Sources sources) {
  if (!sources.repository.empty()) TRY(app::check_repository_name(sources.repository));
  if (!sources.paths.empty()) return sources;
  const auto settings = TRY(app::load_settings());
  sources.releases_directory = settings.releases_directory;
  sources.project_directory = TRY(app::find_project(settings, sources.repository));
  return sources;
}

Failure no_wheels_in(const index::Sources& sources) {
  if (!sources.paths.empty()) return fail("there are no wheels in {}", join(sources.paths, ", "));
  const bool all = sources.repository.empty() && sources.tags.empty();
  return fail("no run has published a wheel{}", all ? "" : " to that repository or release")
      .help("see `wheelmill release list`, or pass a directory of wheels");
}

}  // namespace wheelmill::cli
