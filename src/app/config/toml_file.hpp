// Typed reading of TOML, with errors that have a place. It is heavy: only the readers of settings include it.
#pragma once

#include <toml++/toml.h>

#include <functional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::app {

// Parses `text` and gives it to `read`. Any error comes back with the name `file`.
Result<> read_toml(const std::string& file, std::string_view text,
                   const std::function<Result<>(const toml::table&)>& read);

Span span_of(const toml::source_region& region);

template <class T>
Result<T> at(const toml::node& node, Result<T> result) {
  if (!result) result.error().span = span_of(node.source());
  return result;
}

// With `keys`, the table may have no others.
Result<const toml::table*> table_of(const toml::node& node, const Strings& keys = {});
// What `[[name]]` makes.
Result<const toml::array*> tables_of(const toml::node& node, std::string_view name);
Result<std::string> text_of(const toml::node& node);
Result<const toml::node*> member(const toml::table& table, std::string_view key);
// Empty or false when the key is absent.
Result<std::string> text_in(const toml::table& table, std::string_view key);
Result<bool> flag_in(const toml::table& table, std::string_view key);

}  // namespace wheelmill::app
