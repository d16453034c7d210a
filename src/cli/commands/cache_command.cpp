// `wheelmill cache`: inspects, trims, exports and imports the object cache.
#include <ctime>
#include <memory>

#include "agent/outer/cache_directory.hpp"
#include "app/config/settings.hpp"
#include "app/remote_gc.hpp"
#include "base/files.hpp"
#include "cli/commands/cache_serve.hpp"
#include "cli/options/command.hpp"
#include "cli/terminal/output.hpp"
#include "compile/storage/eviction.hpp"
#include "compile/storage/export.hpp"
#include "compile/storage/history.hpp"

namespace wheelmill::cli {
namespace {

Result<int> show_stats(bool json) {
  const auto settings = TRY(app::load_settings());
  const auto objects = agent::CacheDirectory{settings.cache_directory}.objects();
  const auto wait = waiting_for("the objects to be counted");
  const auto [entries, bytes] = TRY(compile::stats(objects));
  const uint64_t limit = settings.object_cache_bytes == app::no_size_limit ? 0 : settings.object_cache_bytes;
  if (json) {
    const json::Object stats{
        {"folder", objects}, {"objects", entries}, {"bytes", bytes}, {"max_bytes", limit}};
    TRY(print_json(stats));
  } else {
    TRY(print(fmt::format("{}, {} {}, in {}\n", count_of(entries, "object"), format_size(bytes),
                          limit == 0 ? "with no size limit" : "of at most " + format_size(limit), objects)));
  }
  return exit_success;
}

struct CacheArguments {
  bool json = false;
  bool if_present = false;
  bool delete_wheels = false;
  bool only_local = false;
  std::string max_size;
  std::string max_age;
  std::string path;
};

// Parses "90m", "12h", "30d" or "0" into seconds. Returns nullopt if the text is empty.
Result<std::optional<int64_t>> parse_age(const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (text == "0") return 0;
  const std::map<char, int64_t> units{{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}, {'w', 7 * 86400}};
  const auto unit = units.find(text.back());
  const auto count = parse_integer(trim(std::string_view(text).substr(0, text.size() - 1))).value_or(-1);
  if (unit == units.end() || count < 0 || count > 1'000'000'000)
    return fail("invalid age \"{}\": expected a whole number and a unit", text)
        .help("the units are s, m, h, d and w, as in 30d");
  return count * unit->second;
}

std::string describe_objects(const compile::CacheStats& stats) {
  return fmt::format("{}, {}", count_of(stats.entries, "object"), format_size(stats.bytes));
}

Result<int> collect_garbage(const CacheArguments& arguments) {
  const auto settings = TRY(app::load_settings());
  const agent::CacheDirectory cache{settings.cache_directory};
  const auto limit =
      arguments.max_size.empty() ? settings.object_cache_bytes : TRY(app::parse_size(arguments.max_size));
  const auto age = TRY(parse_age(arguments.max_age));
  const auto wait = waiting_for("old files to be found and removed");
  TRY(print(fmt::format("Removed {}\n", describe_objects(TRY(compile::evict(cache.objects(), limit, age))))));
  const app::GarbageLimits limits{{limit, age}, arguments.delete_wheels};
  TRY(print(TRY(app::collect_other_garbage(settings, limits))));
  if (!arguments.only_local) TRY(print(TRY(app::collect_remote_garbage(settings, limits))));
  return exit_success;
}

Result<std::string> objects_directory() {
  return agent::CacheDirectory{TRY(app::load_settings()).cache_directory}.objects();
}

Result<int> export_objects(const CacheArguments& arguments) {
  const auto limit = arguments.max_size.empty() ? UINT64_MAX : TRY(app::parse_size(arguments.max_size));
  const auto age = TRY(parse_age(arguments.max_age));
  const auto wait = waiting_for("the objects to be exported");
  const auto written = TRY(compile::export_cache(TRY(objects_directory()), arguments.path, limit, age));
  TRY(print(fmt::format("Exported {}, to {}\n", describe_objects(written), arguments.path)));
  return exit_success;
}

Result<int> import_objects(const CacheArguments& arguments) {
  if (arguments.if_present && !link_info(arguments.path)) {
    TRY(print(fmt::format("Imported nothing: there is no {}\n", arguments.path)));
    return exit_success;
  }
  const auto wait = waiting_for("the objects to be imported");
  const auto added = TRY(compile::import_cache(TRY(objects_directory()), arguments.path));
  TRY(print(fmt::format("Imported {}\n", describe_objects(added))));
  return exit_success;
}

std::string describe_explanation(const compile::Explanation& explanation) {
  constexpr size_t most_reasons = 10;
  const auto& [source, time, reasons] = explanation;
  const auto age = static_cast<double>(std::max<int64_t>(std::time(nullptr) - time, 1));
  auto text = fmt::format("{} was compiled {} ago:\n", source, format_duration(age));
  for (size_t i = 0; i < reasons.size() && i < most_reasons; ++i) text += fmt::format("  {}\n", reasons[i]);
  if (reasons.size() > most_reasons)
    text += fmt::format("  and {} more, which --json lists\n", reasons.size() - most_reasons);
  return text;
}

Result<int> explain_compiles(const CacheArguments& arguments) {
  constexpr size_t latest = 20;
  const auto& name = arguments.path;
  const auto found = TRY(compile::explain(TRY(objects_directory()), name, name.empty() ? latest : SIZE_MAX));
  if (found.empty() && !name.empty()) {
    return fail("the cache has no record of a compile of {}", name)
        .help("a cache hit leaves no record; without a file, `cache explain` lists the latest compiles");
  }
  json::Array files;
  std::string text = found.empty() ? "The cache has no record of any compile\n" : "";
  for (const auto& explanation : found) {
    const auto& [source, time, reasons] = explanation;
    files.emplace_back(json::Object{
        {"source", source}, {"time", time}, {"reasons", json::Array(reasons.begin(), reasons.end())}});
    text += describe_explanation(explanation);
  }
  TRY(arguments.json ? print_json(json::Object{{"files", files}}) : print(text));
  return exit_success;
}

}  // namespace

Command cache_command() {
  const auto a = std::make_shared<CacheArguments>();
  const Option json{"--json", "", "Print JSON", &a->json};
  return {
      .name = "cache",
      .description = "Inspect the compile cache, and free disk space",
      .subcommands = {
          {
              .name = "stats",
              .description = "Show the number and size of the cached objects",
              .options = {json},
              .examples = {{"Show the size of the object cache", ""}},
              .run = [a] { return show_stats(a->json); },
          },
          {
              .name = "gc",
              .description = "Remove the least recently used cache entries, old runs and leftover files",
              .options = {{"--max-size", "SIZE",
                           "The limit for each cache and for failed jobs' files, such as 5G; 0 empties them",
                           &a->max_size},
                          {"--max-age", "AGE",
                           "Also remove cache entries, and runs with their logs and artifacts, older than "
                           "this, such as 30d",
                           &a->max_age},
                          {"--delete-wheels", "", "Also remove runs that hold the only copy of a wheel",
                           &a->delete_wheels},
                          {"--local", "", "Do not clean SSH hosts and Slurm nodes", &a->only_local}},
              .examples = {{"Keep at most 5 GB in each cache, and remove what was not used for 30 days",
                            "--max-size 5G --max-age 30d"}},
              .run = [a] { return collect_garbage(*a); },
          },
          {
              .name = "explain",
              .description = "Explain why a file's last compile was a cache miss",
              .options = {{"source", "FILE",
                           "A source file, or the end of its path; by default the last 20 files", &a->path},
                          json},
              .examples = {{"Show why a file was a cache miss", "csrc/attention.cu"}},
              .run = [a] { return explain_compiles(*a); },
          },
          {
              .name = "export",
              .description = "Write the cached objects to one file",
              .options = {{"file", "FILE", "The file to write", &a->path, true},
                          {"--max-size", "SIZE", "Export at most this size, most recently used first",
                           &a->max_size},
                          {"--max-age", "AGE", "Export only the objects used within this time, such as 12h",
                           &a->max_age}},
              .examples = {{"Export the objects used in the last 12 hours, for another machine",
                            "objects.cache --max-age 12h"}},
              .run = [a] { return export_objects(*a); },
          },
          {
              .name = "import",
              .description = "Add the objects from a file that `cache export` wrote",
              .options = {{"file", "FILE", "The file to read", &a->path, true},
                          {"--if-present", "", "Do not fail if the file does not exist", &a->if_present}},
              .examples = {{"Import the objects that another machine exported", "objects.cache"}},
              .run = [a] { return import_objects(*a); },
          },
          cache_serve_command(),
      }};
}

}  // namespace wheelmill::cli
