// `wheelmill index`: writes a package index as static files.
#include <memory>

#include "cli/options/wheel_sources.hpp"
#include "cli/terminal/output.hpp"
#include "index/static_index.hpp"

namespace wheelmill::cli {
namespace {

struct IndexArguments {
  index::Sources sources;
  index::Hosting hosting{.is_static = true};
  std::string directory = "index";
};

Result<> check_hosting(const index::Hosting& hosting, const index::Sources& sources) {
  const auto& url = hosting.base_url;
  if (hosting.github && !url.empty()) return fail("--github and --base-url cannot be used together");
  if (!url.empty() &&
      ((!url.starts_with("https://") && !url.starts_with("http://") && !url.starts_with("file://")) ||
       url.find_first_of("?# \t\r\n") != std::string::npos)) {
    return fail("invalid --base-url \"{}\": expected the URL of a directory", url)
        .help("for example, https://example.org/wheels/");
  }
  if (sources.paths.empty()) return {};
  if ((hosting.github || url.contains("{tag}")) && sources.tags.size() != 1) {
    return fail("cannot tell which release these files belong to").help("name one with --release TAG");
  }
  if (hosting.github && sources.repository.empty()) {
    return fail("cannot tell which repository these files belong to")
        .help("name it with --repository OWNER/NAME");
  }
  return {};
}

Result<int> write_static_index(const IndexArguments& arguments) {
  const auto sources = TRY(complete_sources(arguments.sources));
  TRY(check_hosting(arguments.hosting, sources));
  if (arguments.directory.empty()) return fail("--output needs a directory");
  const auto wait = waiting_for("the wheels to be hashed and indexed");
  const auto catalog = TRY(index::CatalogBuilder(sources, print_warning).load());
  if (catalog->files.empty()) return no_wheels_in(sources);
  TRY(index::write_index(*catalog, arguments.hosting, arguments.directory));

  auto text = fmt::format("Wrote an index of {} to {}\n", count_of(catalog->files.size(), "file"),
                          arguments.directory);
  for (const auto& [name, projects] : catalog->indexes) text += fmt::format("  {}/\n", name);
  TRY(print(text));
  return exit_success;
}

}  // namespace

Command index_command() {
  const auto arguments = std::make_shared<IndexArguments>();
  return {
      .name = "index",
      .description = "Write a pip index, with a sub-index for each CUDA and torch pair",
      .options = with_source_options(
          arguments->sources,
          {{"-o,--output", "DIRECTORY", "The directory for the index; by default ./index",
            &arguments->directory},
           {"--github", "", "Link to the release assets on GitHub instead of copying the wheels",
            &arguments->hosting.github},
           {"--base-url", "URL", "Link to the files under this URL; {tag} becomes each file's release tag",
            &arguments->hosting.base_url}}),
      .examples = {{"Write an index that links to the releases on GitHub", "--github --output site"}},
      .run = [arguments] { return write_static_index(*arguments); },
  };
}

}  // namespace wheelmill::cli
