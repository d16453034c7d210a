#include "cli/settings.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/files.hpp"
#include "base/process.hpp"
#include "expr/wording.hpp"

namespace wheelmill::cli {
namespace {

Span span_of(const toml::source_region& region) {
  const auto& [begin, end, path] = region;
  const auto length = begin.line == end.line ? end.column - begin.column : 1;
  return {static_cast<int>(begin.line), static_cast<int>(begin.column), static_cast<int>(length)};
}

template <class T>
Result<T> at(const toml::node& node, Result<T> result) {
  if (!result) result.error().span = span_of(node.source());
  return result;
}

// With `keys`, the table may have no others.
Result<const toml::table*> table_of(const toml::node& node, const Strings& keys = {}) {
  const auto* table = node.as_table();
  if (table == nullptr) return fail("expected a table").at(span_of(node.source()));
  for (const auto& [key, value] : *table) {
    if (keys.empty() || std::ranges::count(keys, key.str()) > 0) continue;
    return fail("unknown setting \"{}\"", key.str())
        .at(span_of(key.source()))
        .help("{}", expr::offer_choices(key.str(), keys, "settings here"));
  }
  return table;
}

Result<std::string> text_of(const toml::node& node) {
  if (!node.is_string()) return fail("expected a string in quotes").at(span_of(node.source()));
  return node.as_string()->get();
}

Result<const toml::node*> member(const toml::table& table, std::string_view key) {
  if (!table.contains(key)) return fail("this table needs \"{}\"", key).at(span_of(table.source()));
  return table.get(key);
}

Result<> read_runners(const toml::node& node, Settings& settings) {
  for (const auto& [label, runner] : *TRY(table_of(node))) {
    for (const auto& [key, value] : *TRY(table_of(runner))) {
      if (!value.is_table()) continue;
      return fail("a label with a dot needs quotes")
          .at(span_of(label.source()))
          .help("write [runners.\"{}.{}\"]", label.str(), key.str());
    }
    const auto* name = TRY(member(*TRY(table_of(runner, {"backend"})), "backend"));
    settings.runners[to_lower(label.str())] = TRY(at(*name, backend::parse_backend(TRY(text_of(*name)))));
  }
  return {};
}

Result<> read_mounts(const toml::node& node, Settings& settings) {
  if (!node.is_array())
    return fail("expected a list").at(span_of(node.source())).help("write each as [[mounts]]");
  for (const auto& item : *node.as_array()) {
    const auto& mount = *TRY(table_of(item, {"path", "writable"}));
    const auto* writable = mount.get("writable");
    if (writable != nullptr && !writable->is_boolean())
      return fail("expected true or false").at(span_of(writable->source()));
    const auto path = TRY(text_of(*TRY(member(mount, "path"))));
    settings.mounts.push_back(
        {absolute_path(path, parent_path(settings.file)), mount["writable"].value_or(false)});
  }
  return {};
}

Result<> read_tables(const toml::table& root, Settings& settings) {
  TRY(table_of(root, {"runners", "mounts", "mirrors", "cache"}));
  if (const auto* runners = root.get("runners")) TRY(read_runners(*runners, settings));
  if (const auto* mounts = root.get("mounts")) TRY(read_mounts(*mounts, settings));
  if (const auto* mirrors = root.get("mirrors")) {
    for (const auto& [name, path] : *TRY(table_of(*mirrors))) {
      TRY(at(path, check_repository_name(name.str())));
      settings.mirrors[to_lower(name.str())] = absolute_path(TRY(text_of(path)), parent_path(settings.file));
    }
  }
  if (const auto* cache = root.get("cache")) {
    if (const auto* size = TRY(table_of(*cache, {"max_size"}))->get("max_size")) {
      settings.object_cache_bytes = TRY(at(*size, parse_size(TRY(text_of(*size)))));
    }
  }
  return {};
}

}  // namespace

Result<> read_configuration(std::string_view text, Settings& settings) {
  Result<> read;
  try {
    read = read_tables(toml::parse(text), settings);
  } catch (const toml::parse_error& error) {
    read = fail("{}", error.description()).at(span_of(error.source()));
  }
  if (!read) read.error().file = settings.file;
  return read;
}

Result<Settings> load_settings() {
  const auto here = TRY(current_folder());
  const auto variable_or = [&](const char* name, const std::string& fallback) {
    const auto value = environment_value(name);
    return absolute_path(value.empty() ? fallback : value, here);
  };
  if (environment_value("HOME").empty() && environment_value("WHEELMILL_HOME").empty()) {
    return fail("neither HOME nor WHEELMILL_HOME is set")
        .help("set WHEELMILL_HOME to a folder for runs and caches");
  }
  Settings settings{
      .runs_folder =
          variable_or("WHEELMILL_HOME", variable_or("XDG_STATE_HOME", "~/.local/state") + "/wheelmill") +
          "/runs",
      .cache_folder = variable_or("WHEELMILL_HOME", variable_or("XDG_CACHE_HOME", "~/.cache") + "/wheelmill"),
      .file = variable_or("WHEELMILL_CONFIG",
                          variable_or("XDG_CONFIG_HOME", "~/.config") + "/wheelmill/config.toml"),
  };
  if (file_info(settings.file) || !environment_value("WHEELMILL_CONFIG").empty()) {
    TRY(read_configuration(TRY(read_file(settings.file)), settings));
  }
  return settings;
}

Result<> check_repository_name(std::string_view name) {
  const auto parts = split(name, '/');
  const auto is_name = [](std::string_view part) { return !part.empty() && part != "." && part != ".."; };
  if (parts.size() == 2 && std::ranges::all_of(parts, is_name)) return {};
  return fail("the repository \"{}\" is not of the form OWNER/NAME", name);
}

Result<uint64_t> parse_size(std::string_view text) {
  double number = -1;
  const auto digits = trim(text);
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  auto unit = to_upper(trim(digits.substr(end - digits.data())));
  if (unit.empty() && number != 0) number = -1;  // "20" is more likely meant as 20G than as 20 bytes.
  if (unit.ends_with('B')) unit.pop_back();
  const bool binary = unit.size() == 2 && unit.ends_with('I');
  const size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(unit.front()) + 1;
  number *= std::pow(binary ? 1024 : 1000, power);
  if (number >= 0 && number < 1e19 && (unit.empty() || (power > 0 && (binary || unit.size() == 1)))) {
    return static_cast<uint64_t>(number);
  }
  return fail("\"{}\" is no size", text).help("write it as 500M or 20G");
}

std::string absolute_path(std::string_view path, const std::string& folder) {
  if (path == "~" || path.starts_with("~/"))
    return normal_path(environment_value("HOME") + "/" + std::string(path.substr(1)));
  return normal_path(join_path(folder, path));
}

}  // namespace wheelmill::cli
