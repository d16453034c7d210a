// `wheelmill matrix`: prints the torch, CUDA and Python combinations that torch has builds for, or only those
// that have no wheel yet.
#include <memory>

#include "app/config/pyproject.hpp"
#include "app/config/settings.hpp"
#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/options/cell_options.hpp"
#include "cli/options/wheel_sources.hpp"
#include "cli/terminal/output.hpp"
#include "http/http.hpp"
#include "json/json.hpp"
#include "scaffold/built.hpp"
#include "scaffold/listing.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::cli {
namespace {

struct MatrixArguments {
  CellArguments cells;
  Strings sources;
  scaffold::Target target;
  std::string limit;
  bool json = false;
};

Result<Strings> local_wheel_names(const index::Sources& sources) {
  Strings names;
  for (const auto& file : TRY(index::list_files(TRY(complete_sources(sources))))) names.push_back(file.name);
  return names;
}

Result<Strings> wheel_names_in(const std::string& source, const std::string& project) {
  const http::RetryPolicy retry_policy{.retries = 2,
                                       .say = [](const auto& text) { print_to_stderr(text + "\n"); }};
  if (const auto release = scaffold::parse_github_release(source)) {
    TRY(app::check_repository_name(release->repository));
    const auto api = environment_value("GITHUB_API_URL");
    const auto token = environment_value(environment_value("GH_TOKEN").empty() ? "GITHUB_TOKEN" : "GH_TOKEN");
    return wheels_on_github(*release, api.empty() ? "https://api.github.com" : api, std::string(trim(token)),
                            retry_policy);
  }
  if (source.starts_with("http://") || source.starts_with("https://"))
    return scaffold::wheels_at(source, project, retry_policy);

  std::string_view rest = source;
  if (wheel::take_prefix(rest, "release:"))
    return local_wheel_names({.tags = rest.empty() ? Strings() : Strings{std::string(rest)}});
  const auto path = wheel::take_prefix(rest, "file://") ? from_percent_encoded(rest) : source;
  if (is_file(path) && !path.ends_with(".whl"))
    return TRY(scaffold::parse_listing(TRY(read_file(path)))).wheels;
  if (is_directory(path) && is_file(path + "/index.html")) {
    // A static index may link to its wheels without containing them.
    auto names = TRY(local_wheel_names({.paths = {path}}));
    for (const auto& page : {path, join_path(path, project), join_path(path + "/simple", project)}) {
      auto listing = TRY(scaffold::parse_listing(read_file(page + "/index.html").value_or("")));
      std::ranges::move(listing.wheels, std::back_inserter(names));
    }
    return names;
  }
  if (file_info(path)) return local_wheel_names({.paths = {path}});
  auto names = TRY(local_wheel_names({.tags = {source}}));
  if (!names.empty()) return names;
  return fail("{} is neither a directory nor a local release with wheels", http::without_login(source))
      .help("--missing-from takes a directory, the URL of an index, release:TAG or github:OWNER/NAME@TAG");
}

// Fills in the project and version from the extension in the current directory, unless the options give them.
scaffold::Target target_here(scaffold::Target target) {
  const auto extension = app::extension_in(current_directory().value_or("/"));
  if (target.project.empty() && extension) target.project = extension->name;
  target.project = wheel::normal_project(target.project);
  if (target.version.empty() && extension && wheel::normal_project(extension->name) == target.project)
    target.version = extension->version;
  return target;
}

Result<scaffold::Cells> cells_without_wheels(const scaffold::Cells& cells, const MatrixArguments& arguments) {
  const auto given = target_here(arguments.target);
  Strings names;
  for (const auto& source : arguments.sources) {
    const auto wait = waiting_for("the list of wheels in " + http::without_login(source));
    std::ranges::move(TRY(wheel_names_in(source, given.project)), std::back_inserter(names));
  }
  const auto target = TRY(complete_target(given, names));
  auto missing = missing_cells(cells, target, names);
  const auto subject =
      target.project.empty() ? "" : " of " + std::string(trim(target.project + " " + target.version));
  print_to_stderr(fmt::format("{} of {} without a wheel{}\n", missing.size(), count_of(cells.size(), "cell"),
                              wheel::harmless(subject)));
  return missing;
}

Result<int> print_matrix(const MatrixArguments& arguments) {
  const auto limit = static_cast<size_t>(parse_integer(arguments.limit).value_or(0));
  if (!arguments.limit.empty() && (limit < 1 || limit > scaffold::most_cells))
    return fail("invalid --limit \"{}\": expected a number from 1 to {}", arguments.limit,
                scaffold::most_cells);
  if (arguments.sources.empty() && !(arguments.target.project + arguments.target.version).empty())
    return fail("--project and --project-version need --missing-from");

  auto cells = TRY(chosen_cells(arguments.cells));
  if (!arguments.sources.empty()) cells = TRY(cells_without_wheels(cells, arguments));
  if (limit > 0 && cells.size() > limit) {
    print_to_stderr(
        fmt::format("--limit leaves out the oldest {}\n", count_of(cells.size() - limit, "cell")));
    cells.erase(cells.begin(), cells.end() - static_cast<ptrdiff_t>(limit));
  }
  if (cells.size() > scaffold::most_cells)
    return too_many_cells(cells.size(), "take the newest with --limit 256");
  // The JSON is one line, so that a step can write it to GITHUB_OUTPUT.
  TRY(print(json::to_json(to_matrix(cells)) + "\n"));
  return exit_success;
}

}  // namespace

Command matrix_command() {
  const auto arguments = std::make_shared<MatrixArguments>();
  return {
      .name = "matrix",
      .description = "Print a build matrix of torch, CUDA and Python versions, as JSON",
      .options = with_cell_options(
          arguments->cells,
          {{"--missing-from", "SOURCE",
            "Print only the cells with no wheel in a directory, an index, release:TAG or "
            "github:OWNER/NAME@TAG",
            &arguments->sources},
           {"--project", "NAME",
            "The project to look for; by default the current directory's, or the only one in SOURCE",
            &arguments->target.project},
           {"--project-version", "VERSION",
            "The version to look for; by default the current directory's, or the newest in SOURCE",
            &arguments->target.version},
           {"--limit", "N", "Print only the newest N cells", &arguments->limit},
           {"--json", "", "No effect: the output is always JSON", &arguments->json}}),
      .examples = {{"List every combination that torch has a build for", "--torch '>=2.7' --python '>=3.10'"},
                   {"List the combinations that have no wheel in a release",
                    "--torch '>=2.9' --missing-from github:OWNER/NAME@v1.0"}},
      .run = [arguments] { return print_matrix(*arguments); },
  };
}

}  // namespace wheelmill::cli
