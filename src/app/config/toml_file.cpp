#include "app/config/toml_file.hpp"

#include <algorithm>

#include "base/suggestions.hpp"

namespace wheelmill::app {

Result<> read_toml(const std::string& file, std::string_view text,
                   const std::function<Result<>(const toml::table&)>& read) {
  Result<> result;
  try {
    result = read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    result = fail("{}", error.description()).at(span_of(error.source()));
  }
  if (!result) result.error().file = file;
  return result;
}

Span span_of(const toml::source_region& region) {
  const auto& [begin, end, path] = region;
  const auto length = begin.line == end.line ? end.column - begin.column : 1;
  return {static_cast<int>(begin.line), static_cast<int>(begin.column), static_cast<int>(length)};
}

Result<const toml::table*> table_of(const toml::node& node, const Strings& keys) {
  const auto* table = node.as_table();
  if (table == nullptr) return fail("expected a table").at(span_of(node.source()));
  for (const auto& [key, value] : *table) {
    if (keys.empty() || std::ranges::count(keys, key.str()) > 0) continue;
    return fail("unknown setting \"{}\"", key.str())
        .at(span_of(key.source()))
        .help("{}", offer_choices(key.str(), keys, "settings here"));
  }
  return table;
}

Result<const toml::array*> tables_of(const toml::node& node, std::string_view name) {
  if (node.is_array()) return node.as_array();
  return fail("expected a list").at(span_of(node.source())).help("write each item as [[{}]]", name);
}

Result<std::string> text_of(const toml::node& node) {
  if (!node.is_string()) return fail("expected a string in quotes").at(span_of(node.source()));
  return node.as_string()->get();
}

Result<const toml::node*> member(const toml::table& table, std::string_view key) {
  if (!table.contains(key)) return fail("this table needs \"{}\"", key).at(span_of(table.source()));
  return table.get(key);
}

Result<std::string> text_in(const toml::table& table, std::string_view key) {
  return table.contains(key) ? text_of(*table.get(key)) : "";
}

Result<bool> flag_in(const toml::table& table, std::string_view key) {
  const auto* flag = table.get(key);
  if (flag != nullptr && !flag->is_boolean())
    return fail("expected true or false").at(span_of(flag->source()));
  return table[key].value_or(false);
}

}  // namespace wheelmill::app
