// A minimal GraphQL interpreter. It supports only what gh's queries use: fields, aliases, arguments and
// variables.
#pragma once

#include <functional>
#include <string_view>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::forge {

// Returns the value of a field of `parent`. For a top-level field, `parent` is null.
using Resolver = std::function<Result<json::Value>(const json::Value& parent, const std::string& field,
                                                   const json::Value& arguments)>;

// Returns the `data` of the response. Mutations, fragments and directives are errors.
Result<json::Value> run_graphql(std::string_view query, const json::Value& variables,
                                const Resolver& resolve);

}  // namespace wheelmill::forge
