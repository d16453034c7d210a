#include "app/config/settings.hpp"

#include <algorithm>
#include <cmath>

#include "agent/outer/privacy.hpp"
#include "app/config/runner_settings.hpp"
#include "app/config/toml_file.hpp"
#include "base/files.hpp"
#include "base/numbers.hpp"
#include "base/optional_file.hpp"
#include "base/process.hpp"
#include "workflow/builtin_actions.hpp"

namespace wheelmill::app {
namespace {

Result<> read_mounts(const toml::node& node, Settings& settings) {
  for (const auto& item : *TRY(tables_of(node, "mounts"))) {
    const auto& mount = *TRY(table_of(item, {"path", "writable"}));
    const auto path = TRY(text_of(*TRY(member(mount, "path"))));
    settings.mounts.push_back(
        {absolute_path(path, parent_path(settings.file)), TRY(flag_in(mount, "writable"))});
  }
  return {};
}

Result<> read_aliases(const toml::node& node, Settings& settings) {
  for (const auto& [fork, value] : *TRY(table_of(node))) {
    TRY(at(value, check_repository_name(fork.str())));
    const auto& original = settings.aliases[to_lower(fork.str())] = TRY(text_of(value));
    if (workflow::find_builtin_action(original) == nullptr) {
      return fail("{} is not a built-in action", original)
          .at(span_of(value.source()))
          .help("to take any other action from a local copy, use [mirrors]");
    }
  }
  return {};
}

Result<> read_max_size(const toml::table& table, uint64_t& bytes) {
  if (const auto* size = table.get("max_size")) bytes = TRY(at(*size, parse_size(TRY(text_of(*size)))));
  if (bytes == 0) bytes = no_size_limit;
  return {};
}

Result<> read_cache(const toml::node& node, Settings& settings) {
  const auto& cache = *TRY(table_of(node, {"max_size", "remote", "remote_scope", "remote_mode"}));
  auto& store = settings.remote;
  store.url = TRY(text_in(cache, "remote"));
  store.scope = TRY(text_in(cache, "remote_scope"));
  store.mode = TRY(text_in(cache, "remote_mode"));
  if (const auto* url = cache.get("remote")) TRY(at(*url, remote::choose({.url = store.url}, {}, {})));
  if (const auto* mode = cache.get("remote_mode"))
    TRY(at(*mode, remote::choose({.mode = store.mode}, {}, {})));
  return read_max_size(cache, settings.object_cache_bytes);
}

Result<> read_runs(const toml::node& node, Settings& settings) {
  const auto& runs = *TRY(table_of(node, {"max_size", "failed_jobs"}));
  if (const auto* count = runs.get("failed_jobs")) {
    if (!count->is_integer() || count->as_integer()->get() < 0)
      return fail("expected a number, 0 or more").at(span_of(count->source()));
    settings.failed_jobs = count->as_integer()->get();
  }
  return read_max_size(runs, settings.runs_bytes);
}

Result<> read_tables(const toml::table& root, Settings& settings) {
  TRY(table_of(root, {"runners", "containers", "mounts", "mirrors", "aliases", "cache", "runs"}));
  if (const auto* runners = root.get("runners")) TRY(read_runners(*runners, settings));
  if (const auto* containers = root.get("containers")) TRY(read_containers(*containers, settings));
  if (const auto* mounts = root.get("mounts")) TRY(read_mounts(*mounts, settings));
  if (const auto* mirrors = root.get("mirrors")) {
    for (const auto& [name, path] : *TRY(table_of(*mirrors))) {
      TRY(at(path, check_repository_name(name.str())));
      settings.mirrors[to_lower(name.str())] = absolute_path(TRY(text_of(path)), parent_path(settings.file));
    }
  }
  if (const auto* aliases = root.get("aliases")) TRY(read_aliases(*aliases, settings));
  if (const auto* cache = root.get("cache")) TRY(read_cache(*cache, settings));
  if (const auto* runs = root.get("runs")) TRY(read_runs(*runs, settings));
  return {};
}

}  // namespace

Result<> read_configuration(std::string_view text, Settings& settings) {
  return read_toml(settings.file, text, [&](const toml::table& root) { return read_tables(root, settings); });
}

Result<Settings> read_settings() {
  const auto here = TRY(current_directory());
  const auto variable_or = [&](const char* name, const std::string& fallback) {
    const auto value = environment_value(name);
    return absolute_path(value.empty() ? fallback : value, here);
  };
  if (environment_value("HOME").empty() && environment_value("WHEELMILL_HOME").empty()) {
    return fail("neither HOME nor WHEELMILL_HOME is set")
        .help("set WHEELMILL_HOME to a directory for runs and caches");
  }
  const auto state =
      variable_or("WHEELMILL_HOME", variable_or("XDG_STATE_HOME", "~/.local/state") + "/wheelmill");
  Settings settings{
      .runs_directory = state + "/runs",
      .releases_directory = state + "/releases",
      .cache_directory =
          variable_or("WHEELMILL_HOME", variable_or("XDG_CACHE_HOME", "~/.cache") + "/wheelmill"),
      .file = variable_or("WHEELMILL_CONFIG",
                          variable_or("XDG_CONFIG_HOME", "~/.config") + "/wheelmill/config.toml"),
  };
  if (!environment_value("WHEELMILL_CONFIG").empty() || TRY(optional_file_exists(settings.file))) {
    TRY(read_configuration(TRY(read_file(settings.file)), settings));
  }
  return settings;
}

Result<Settings> load_settings() {
  auto settings = TRY(read_settings());
  for (auto* directory : {&settings.runs_directory, &settings.releases_directory})
    *directory = agent::secure_state_directory(parent_path(*directory), file_name(*directory));
  settings.cache_directory = agent::secure_cache_directory(settings.cache_directory);
  return settings;
}

Result<> check_repository_name(std::string_view name) {
  const auto parts = split(name, '/');
  const auto is_name = [](std::string_view part) { return !part.empty() && part != "." && part != ".."; };
  if (parts.size() == 2 && std::ranges::all_of(parts, is_name)) return {};
  return fail("the repository \"{}\" is not of the form OWNER/NAME", name);
}

Result<uint64_t> parse_size(std::string_view text) {
  auto rest = trim(text);
  double number = take_number<double>(rest).value_or(-1);
  auto unit = to_upper(trim(rest));
  if (unit.empty() && number != 0) number = -1;  // "20" is more likely meant as 20G than as 20 bytes.
  if (unit.ends_with('B')) unit.pop_back();
  const bool binary = unit.size() == 2 && unit.ends_with('I');
  const size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(unit.front()) + 1;
  number *= std::pow(binary ? 1024 : 1000, power);
  if (number >= 0 && number < 1e19 && (unit.empty() || (power > 0 && (binary || unit.size() == 1)))) {
    return static_cast<uint64_t>(number);
  }
  return fail("invalid size \"{}\": expected a number and a unit", text)
      .help("for example, write 500M or 20G");
}

std::string absolute_path(std::string_view path, const std::string& directory) {
  if (path == "~" || path.starts_with("~/"))
    return normal_path(environment_value("HOME") + "/" + std::string(path.substr(1)));
  return normal_path(join_path(directory, path));
}

}  // namespace wheelmill::app
