// Answers a GraphQL query of the plain kind that gh sends: fields, aliases, arguments and variables.
#pragma once

#include <functional>
#include <string_view>

#include "base/error.hpp"
#include "expr/value.hpp"

namespace wheelmill::forge {

// The value of a field of `parent`, which is null for the query itself.
using Resolver = std::function<Result<expr::Value>(const expr::Value& parent, const std::string& field,
                                                   const expr::Value& arguments)>;

// The reply's `data`. Mutations, fragments and directives are errors.
Result<expr::Value> run_graphql(std::string_view query, const expr::Value& variables,
                                const Resolver& resolve);

}  // namespace wheelmill::forge
