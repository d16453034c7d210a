// `wheelmill cache`: looks after the object cache.
#include <memory>

#include "agent/cache_folder.hpp"
#include "cli/command.hpp"
#include "cli/settings.hpp"
#include "compile/sharing.hpp"
#include "store/run_folder.hpp"

namespace wheelmill::cli {
namespace {

Result<int> show_stats(bool json) {
  const auto settings = TRY(load_settings());
  const auto objects = agent::CacheFolder{settings.cache_folder}.objects();
  const auto [entries, bytes] = TRY(compile::stats(objects));
  if (json) {
    const expr::Object stats{{"folder", objects},
                             {"objects", entries},
                             {"bytes", bytes},
                             {"max_bytes", settings.object_cache_bytes}};
    TRY(print_json(stats));
  } else {
    TRY(print(fmt::format("{}, {} of at most {}, in {}\n", count_of(entries, "object"), format_size(bytes),
                          format_size(settings.object_cache_bytes), objects)));
  }
  return exit_success;
}

Result<int> collect_garbage(const std::string& max_size) {
  const auto settings = TRY(load_settings());
  const agent::CacheFolder cache{settings.cache_folder};
  const auto limit = max_size.empty() ? settings.object_cache_bytes : TRY(parse_size(max_size));
  const auto [entries, bytes] = TRY(compile::evict(cache.objects(), limit));
  agent::remove_unheld_folders(cache.jobs());
  store::remove_abandoned_scratch(settings.runs_folder);
  TRY(print(fmt::format("Removed {}, {}\n", count_of(entries, "object"), format_size(bytes))));
  return exit_success;
}

}  // namespace

Command cache_command() {
  const auto json = std::make_shared<bool>();
  const auto max_size = std::make_shared<std::string>();
  return {.name = "cache",
          .description = "Look after the object cache",
          .subcommands = {
              {"stats",
               "Show what it holds",
               {{"--json", "", "Print JSON", json.get()}},
               [json] { return show_stats(*json); }},
              {"gc",
               "Remove the objects used longest ago, and what killed runs left behind",
               {{"--max-size", "SIZE", "How much to keep, such as 5G; 0 empties the cache", max_size.get()}},
               [max_size] { return collect_garbage(*max_size); }},
          }};
}

}  // namespace wheelmill::cli
