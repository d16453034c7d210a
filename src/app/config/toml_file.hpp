// Reads typed values from TOML, with errors that give the line and column.
//
// toml++ is slow to compile, so only the files that parse TOML include this header.
#pragma once

#include <toml++/toml.h>

#include <functional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::app {

// Parses `text` and passes the root table to `read`. Any error gets `file` as its file name.
Result<> read_toml(const std::string& file, std::string_view text,
                   const std::function<Result<>(const toml::table&)>& read);

Span span_of(const toml::source_region& region);

template <class T>
Result<T> at(const toml::node& node, Result<T> result) {
  if (!result) result.error().span = span_of(node.source());
  return result;
}

// If `keys` is not empty, any other key in the table is an error.
Result<const toml::table*> table_of(const toml::node& node, const Strings& keys = {});
// Reads an array of tables, which is written as `[[name]]`.
Result<const toml::array*> tables_of(const toml::node& node, std::string_view name);
Result<std::string> text_of(const toml::node& node);
Result<const toml::node*> member(const toml::table& table, std::string_view key);
// These return an empty string or false if the key is absent.
Result<std::string> text_in(const toml::table& table, std::string_view key);
Result<bool> flag_in(const toml::table& table, std::string_view key);

}  // namespace wheelmill::app
