#include "forge/server/graphql.hpp"

#include <algorithm>
#include <vector>

#include "json/json.hpp"

namespace wheelmill::forge {
namespace {

constexpr int deepest_query = 20;

struct Selection {
  std::string key;  // The alias, or the field's name if there is no alias.
  std::string field;
  json::Value arguments;
  std::vector<Selection> inner;
};

class QueryParser {
 public:
  QueryParser(std::string_view text, const json::Value& variables) : text_(text), variables_(variables) {}

  // Skips the operation's name and its variable declarations, which are not needed.
  Result<std::vector<Selection>> query() {
    if (const auto kind = word(); !kind.empty() && kind != "query")
      return fail("wheelmill supports only GraphQL queries, not \"{}\"", kind);
    word();
    if (take('(')) text_.remove_prefix(std::min(text_.find(')') + 1, text_.size()));
    return selections(0);
  }

 private:
  void skip_space() {
    while (true) {
      text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n,"), text_.size()));
      if (!text_.starts_with('#')) return;
      text_.remove_prefix(std::min(text_.find('\n'), text_.size()));
    }
  }

  bool next_is(char sign) {
    skip_space();
    return text_.starts_with(sign);
  }

  bool take(char sign) {
    if (!next_is(sign)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::string cut(size_t size) {
    std::string part(text_.substr(0, size));
    text_.remove_prefix(part.size());
    return part;
  }

  // Reads a name or an integer.
  std::string word() {
    skip_space();
    return cut(text_.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"));
  }

  Failure unexpected() const {
    return fail("wheelmill cannot read the query at \"{}\"", text_.substr(0, 20));
  }

  Result<json::Value> pairs(char closer, int depth) {
    json::Object members;
    while (!take(closer)) {
      auto name = word();
      if (name.empty() || !take(':')) return unexpected();
      members.set(std::move(name), TRY(value(depth + 1)));
    }
    return members;
  }

  Result<json::Value> value(int depth) {
    if (depth > deepest_query) return fail("the query is nested more than {} levels deep", deepest_query);
    if (take('$')) return variables_[word()];
    if (take('{')) return pairs('}', depth);
    if (take('[')) {
      json::Array items;
      while (!take(']')) items.push_back(TRY(value(depth + 1)));
      return items;
    }
    if (next_is('"')) {
      size_t end = 1;
      while (end < text_.size() && text_[end] != '"') end += text_[end] == '\\' ? 2 : 1;
      return json::from_json(cut(end + 1));
    }
    const auto bare = word();
    if (bare.empty()) return unexpected();
    return json::from_json(bare).value_or(bare);  // An enum value is not JSON, so keep it as a string.
  }

  Result<std::vector<Selection>> selections(int depth) {
    if (depth > deepest_query) return fail("the query is nested more than {} levels deep", deepest_query);
    if (!take('{')) return unexpected();
    std::vector<Selection> all;
    while (!take('}')) {
      Selection one{.key = word()};
      one.field = take(':') ? word() : one.key;
      if (one.field.empty()) return unexpected();
      if (take('(')) one.arguments = TRY(pairs(')', depth));
      if (next_is('{')) one.inner = TRY(selections(depth + 1));
      all.push_back(std::move(one));
    }
    return all;
  }

  std::string_view text_;
  const json::Value& variables_;
};

Result<json::Value> select_fields(const json::Value& parent, const std::vector<Selection>& selections,
                                  const Resolver& resolve) {
  if (parent.is(json::Kind::array)) {
    json::Array items;
    for (const auto& item : parent.array()) items.push_back(TRY(select_fields(item, selections, resolve)));
    return items;
  }
  json::Object fields;
  for (const auto& one : selections) {
    const auto value = TRY(resolve(parent, one.field, one.arguments));
    fields.set(one.key, value.is_primitive() ? value : TRY(select_fields(value, one.inner, resolve)));
  }
  return fields;
}

}  // namespace

Result<json::Value> run_graphql(std::string_view query, const json::Value& variables,
                                const Resolver& resolve) {
  return select_fields({}, TRY(QueryParser(query, variables).query()), resolve);
}

}  // namespace wheelmill::forge
