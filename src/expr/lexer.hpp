// Cuts an expression into tokens.
#pragma once

#include <string_view>
#include <vector>

#include "expr/value.hpp"

namespace wheelmill::expr {

enum class TokenKind { literal, name, punctuation, invalid, end };

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text;
  size_t offset = 0;
  Value value;  // Of a literal.
};

// The last token is the end. What is no token at all is an invalid one, for the parser to report in its turn.
std::vector<Token> tokenize(std::string_view text);

}  // namespace wheelmill::expr
