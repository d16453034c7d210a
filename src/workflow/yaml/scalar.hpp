// Finds and parses the expressions in one YAML scalar. A scalar's value differs from its text in the file
// because of quotes, escapes and indentation, so this code also maps each expression back to its position in
// the file.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "expr/syntax.hpp"
#include "workflow/yaml/template.hpp"
#include "workflow/yaml/yaml.hpp"

namespace wheelmill::workflow {

// Parses every `${{ }}` in the scalar. An expression that cannot be parsed adds an entry to `errors`, and
// parsing continues. The function itself fails if it cannot split the scalar into expressions, or a limit is
// exceeded.
Result<std::vector<Embedded>> parse_embedded(const YamlNode& scalar, const expr::Allowed& allowed,
                                             std::vector<Error>& errors);

// Parses `text`, the scalar's whole value, as one expression. This is for an `if` without `${{ }}`.
Embedded parse_bare(const YamlNode& scalar, const std::string& text, const expr::Allowed& allowed,
                    std::vector<Error>& errors);

// Converts an error's span from a position in the expression to a position in the file.
Failure place_in_file(const Embedded& expression, Error error);

}  // namespace wheelmill::workflow
