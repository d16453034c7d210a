#include "cli/commands/cache_serve.hpp"

#include <algorithm>
#include <memory>

#include "base/files.hpp"
#include "cli/options/remote_options.hpp"
#include "cli/terminal/build_ending.hpp"
#include "cli/terminal/output.hpp"
#include "json/json.hpp"

namespace wheelmill::cli {
namespace {

struct CacheServeArguments : app::BuildArguments {
  std::string directory;
};

Result<> write_json_file(const std::string& path, const json::Value& document) {
  return write_file_atomically(path, json::to_json(document, json::JsonStyle::pretty) + "\n");
}

Result<int> serve_cache(const CacheServeArguments& arguments) {
  const auto& directory = arguments.directory;
  if (file_info(directory)) return fail("{} already exists", directory).help("name a new directory");
  TRY(make_directories(directory, 0700));
  const BlockedSignals signals;
  std::string warning;
  auto cache =
      TRY(app::BuildCache::open(arguments, directory, [&](const std::string& text) { warning = text; }));
  TRY(write_json_file(directory + "/environment.json",
                      json::object_of(cache.variables(), json::KeyCase::exact)));

  // A CI runner removes the job's directories even if it skips the step that sends the signal.
  while (!BlockedSignals::asks_to_end(signals.wait(1)) && is_directory(directory)) {
  }
  const auto build = finish_build(cache, signals);
  const bool found_difference = std::ranges::any_of(build.records, &compile::Record::failed_verification);
  TRY(write_json_file(directory + "/summary.json",
                      json::Object{{"compiles", build.records.size()},
                                   {"summary", build.summary()},
                                   {"warning", warning.empty() ? json::Value() : warning}}));
  return found_difference ? exit_failure : exit_success;
}

}  // namespace

Command cache_serve_command() {
  const auto a = std::make_shared<CacheServeArguments>();
  auto options = build_options_for(*a);
  options.insert(options.begin(),
                 {"directory", "DIRECTORY",
                  "A new directory. It gets environment.json at the start, and summary.json after SIGTERM",
                  &a->directory, true});
  return {
      .name = "serve",
      .description = "Provide the compile cache to commands that have the variables of environment.json",
      .options = std::move(options),
      .examples = {{"Provide the cache to the later steps of a CI job",
                    "/tmp/job-cache --remote s3://my-bucket"}},
      .run = [a] { return serve_cache(*a); },
  };
}

}  // namespace wheelmill::cli
