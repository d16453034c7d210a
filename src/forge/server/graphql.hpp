// Answers a GraphQL query of the plain kind that gh sends: fields, aliases, arguments and variables.
#pragma once

#include <functional>
#include <string_view>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::forge {

// The value of a field of `parent`, which is null for the query itself.
using Resolver = std::function<Result<json::Value>(const json::Value& parent, const std::string& field,
                                                   const json::Value& arguments)>;

// The reply's `data`. Mutations, fragments and directives are errors.
Result<json::Value> run_graphql(std::string_view query, const json::Value& variables,
                                const Resolver& resolve);

}  // namespace wheelmill::forge
