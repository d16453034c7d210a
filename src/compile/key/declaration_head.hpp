// Finds what one declaration declares, from its tokens alone. See declarations.hpp.
#pragma once

#include <span>
#include <string_view>

#include "compile/key/declarations.hpp"

namespace wheelmill::compile {

bool opens_bracket(const Token& token);
bool closes_bracket(const Token& token);

// Fills in the declaration's kind, names and head size from its tokens.
void read_head(Declaration& declaration);

// Whether a declaration that begins with these tokens defines a class or has an initialiser.
bool ends_with_semicolon(std::span<const PlacedToken> tokens);

// Returns the name in the tokens after the keyword `namespace`. An unnamed namespace has an empty name.
std::string_view namespace_name(std::span<const PlacedToken> tokens);

}  // namespace wheelmill::compile
