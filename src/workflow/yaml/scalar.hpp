// Finds and parses the expressions in one YAML scalar.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "expr/syntax.hpp"
#include "workflow/yaml/template.hpp"
#include "workflow/yaml/yaml.hpp"

namespace wheelmill::workflow {

// Every `${{ }}` in it. Those that cannot be parsed add to `errors`; an error that is returned leaves it
// unclear where the expressions are.
Result<std::vector<Embedded>> parse_embedded(const YamlNode& scalar, const expr::Allowed& allowed,
                                             std::vector<Error>& errors);

// `text`, which stands for the whole scalar, as one expression: an `if` without braces.
Embedded parse_bare(const YamlNode& scalar, const std::string& text, const expr::Allowed& allowed,
                    std::vector<Error>& errors);

// Moves an error from its place in an expression's source to its place in the file.
Failure place_in_file(const Embedded& expression, Error error);

}  // namespace wheelmill::workflow
